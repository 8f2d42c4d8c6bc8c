import { type Condition, itemsOf, type Scalar } from '../../features/retrieval/filter';
import type { EmbeddedDocument, Match, Space, VectorIndex, VectorQuery } from '../../features/retrieval/vector-index';
import { checkSpace } from '../../features/retrieval/vector-index';
import type { SqlDatabase } from './database';
import { insertRows } from './insert-rows';
import { parseStored } from './parse-stored';
import { toKey } from './to-key';
import { query, type SqlValue, type Work } from './work';

interface ChunkRow {
  readonly document: string;
  readonly content: string;
  readonly vector: Float32Array;
}

export interface Found {
  readonly content: string;
  readonly score: number;
}

/** A condition on `scope` and `document`. The scope is `$1`, and `whole` says that there is no more to it. */
export interface Selection {
  readonly sql: string;
  readonly params: readonly SqlValue[];
  readonly whole: boolean;
}

/** What differs between the databases: where the vectors are, and how they are searched. */
export interface Vectors {
  /** Before each use. */
  prepare(): Promise<void>;
  /** A subquery for the items of a parameter that is a JSON array of strings. */
  listOf(parameter: string): string;
  /** Keeps other writers out of a scope until the transaction ends. */
  lock?(scope: string): Work<unknown>;
  create?(collection: number, dimensions: number): Work<unknown>;
  insert(collection: number, scope: string, rows: readonly ChunkRow[]): Work<void>;
  /** Before the selected chunks are deleted. */
  release?(collection: number, selection: Selection): Work<void>;
  nearest(collection: number, selection: Selection, vector: Float32Array, limit: number): Work<Found[]>;
}

/** One collection on SQLite or Postgres. Filters choose the chunks first, and distances are taken among those. */
export class SqlIndex implements VectorIndex {
  constructor(
    private readonly database: SqlDatabase,
    private readonly vectors: Vectors,
    private readonly collection: string,
  ) {}

  async put(space: Space, namespace: string, documents: readonly EmbeddedDocument[]): Promise<void> {
    await this.vectors.prepare();
    await this.database.transaction(() => this.replace(space, this.scopeOf(namespace), documents), true);
  }

  async search(space: Space, wanted: VectorQuery): Promise<Match[]> {
    await this.vectors.prepare();
    const rows = await this.database.run(() => this.nearest(space, wanted));
    return rows.map(({ content, score }) => ({ ...parseStored<Omit<Match, 'score'>>(content), score }));
  }

  async remove(namespace: string, ids?: readonly string[]): Promise<void> {
    await this.vectors.prepare();
    await this.database.transaction(() => this.removeFrom(this.scopeOf(namespace), ids), true);
  }

  private scopeOf(namespace: string): string {
    return toKey(`${this.collection.length}:${this.collection}:${namespace}`);
  }

  /** The collection's number, once something has been added to it. */
  private *find(space?: Space): Work<number | undefined> {
    const sql = 'SELECT number, space FROM heddle.collections WHERE name = $1';
    const [row] = yield* query<{ number: number | string; space: string }>(sql, toKey(this.collection));
    if (row && space) checkSpace(this.collection, parseStored(row.space), space);
    return row && Number(row.number);
  }

  private *create(space: Space): Work<number> {
    const sql = 'INSERT INTO heddle.collections (name, space) VALUES ($1, $2) ON CONFLICT DO NOTHING';
    yield* query(sql, toKey(this.collection), JSON.stringify(space));
    const collection = (yield* this.find(space))!;
    if (this.vectors.create) yield* this.vectors.create(collection, space.dimensions);
    return collection;
  }

  private *replace(space: Space, scope: string, documents: readonly EmbeddedDocument[]): Work<void> {
    const collection = (yield* this.find(space)) ?? (yield* this.create(space));
    yield* this.removeFrom(
      scope,
      documents.map(({ id }) => id),
    );
    const rows: ChunkRow[] = [];
    const fields: SqlValue[][] = [];
    for (const { id, metadata, chunks } of documents) {
      const document = toKey(id);
      chunks.forEach(({ text, vector }, chunk) => {
        rows.push({ document, content: JSON.stringify({ id, chunk, text, metadata }), vector });
      });
      for (const [name, held] of Object.entries(metadata)) {
        for (const value of itemsOf(held)) {
          fields.push([scope, document, toKey(name), keyOf(value), typeof value === 'number' ? value : null]);
        }
      }
    }
    yield* this.vectors.insert(collection, scope, rows);
    yield* insertRows('heddle.document_fields (scope, document, name, value, amount)', fields);
  }

  private *removeFrom(scope: string, ids: readonly string[] | undefined): Work<void> {
    const { vectors } = this;
    const collection = yield* this.find();
    if (collection === undefined) return;
    const sql = ids ? `scope = $1 AND document IN (${vectors.listOf('$2')})` : 'scope = $1';
    const params = ids ? [scope, JSON.stringify(ids.map(toKey))] : [scope];
    if (vectors.lock) yield* vectors.lock(scope);
    if (vectors.release) yield* vectors.release(collection, { sql, params, whole: !ids });
    yield* query(`DELETE FROM heddle.chunks WHERE ${sql}`, ...params);
    yield* query(`DELETE FROM heddle.document_fields WHERE ${sql}`, ...params);
  }

  private *nearest(space: Space, { namespace, conditions, vector, limit }: VectorQuery): Work<Found[]> {
    const collection = yield* this.find(space);
    if (collection === undefined) return [];
    return yield* this.vectors.nearest(collection, this.select(this.scopeOf(namespace), conditions), vector, limit);
  }

  private select(scope: string, conditions: readonly Condition[]): Selection {
    const params: SqlValue[] = [scope];
    const bind = (value: SqlValue): string => `$${params.push(value)}`;
    const testOf = (condition: Condition): string => {
      if ('anyOf' in condition) {
        const values = bind(JSON.stringify(condition.anyOf.map(keyOf)));
        return `value IN (${this.vectors.listOf(values)})`;
      }
      const { gt, gte, lt, lte } = condition.range;
      return `amount > ${bind(gt)} AND amount >= ${bind(gte)} AND amount < ${bind(lt)} AND amount <= ${bind(lte)}`;
    };
    const matching = conditions.map((condition) => {
      const test = `name = ${bind(toKey(condition.field))} AND ${testOf(condition)}`;
      return `SELECT document FROM heddle.document_fields WHERE scope = $1 AND ${test}`;
    });
    if (matching.length === 0) return { sql: 'scope = $1', params, whole: true };
    return { sql: `scope = $1 AND document IN (${matching.join(' INTERSECT ')})`, params, whole: false };
  }
}

/** The number 1 and the string '1' are different values. */
function keyOf(value: Scalar): string {
  return toKey(`${(typeof value)[0]}${value}`);
}
