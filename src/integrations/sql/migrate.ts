import { StoreError } from '../../journal/store-errors';
import type { SqlDatabase } from './database';
import { query, type Work } from './work';

/** The tables of one part of Heddle. Version N is the first N migrations, so a released one is never edited. */
export interface Format {
  readonly part: string;
  readonly migrations: readonly (readonly string[])[];
}

export const CREATE_FORMATS = 'CREATE TABLE heddle.formats (part text PRIMARY KEY, version integer NOT NULL)';

/** Brings the formats up to date in one transaction. If any is newer than this code, nothing is changed. */
export async function migrate(database: SqlDatabase, ...formats: Format[]): Promise<void> {
  await database.transaction(function* () {
    yield* database.prepareMigration();
    for (const format of formats) yield* upgrade(database.label, format);
  }, true);
}

function* upgrade(label: string, { part, migrations }: Format): Work<void> {
  const [stored] = yield* query<{ version: number }>('SELECT version FROM heddle.formats WHERE part = $1', part);
  const version = stored?.version ?? 0;
  if (version === migrations.length) return;
  if (version > migrations.length) {
    throw new StoreError(
      `${label} holds format ${version} of "${part}", and this version of Heddle reads up to ${migrations.length}. ` +
        'Nothing was changed. Upgrade Heddle to open it.',
    );
  }
  for (const statement of migrations.slice(version).flat()) yield* query(statement);
  yield* query(
    'INSERT INTO heddle.formats (part, version) VALUES ($1, $2) ON CONFLICT (part) DO UPDATE SET version = $2',
    part,
    migrations.length,
  );
}
