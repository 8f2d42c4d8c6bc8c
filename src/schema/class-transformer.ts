import type { Class } from './schema';
import { lineageOf, type Fields } from './values';

export interface Discriminator {
  readonly property: string;
  readonly subTypes: readonly { readonly name: string; readonly value: unknown }[];
}

export type Transform = (params: { value: unknown; key: string; obj: Fields; type: 0; options: object }) => unknown;

interface TypeMetadata {
  readonly typeFunction?: (help: { newObject: object; object: object; property: string }) => unknown;
  readonly options?: { readonly discriminator?: Discriminator; readonly keepDiscriminatorProperty?: boolean };
}

interface Storage {
  readonly _typeMetadatas: Map<unknown, Map<string, unknown>>;
  readonly _transformMetadatas: Map<unknown, Map<string, unknown>>;
  readonly _exposeMetadatas: Map<unknown, Map<string | undefined, unknown>>;
  readonly _excludeMetadatas: Map<unknown, unknown>;
  findTypeMetadata(type: Class, key: string): TypeMetadata | undefined;
  findExposeMetadata(type: Class, key: string): { options?: { name?: string } } | undefined;
  findTransformMetadatas(type: Class, key: string, way: 0): { transformFn: Transform; options?: { groups?: [] } }[];
  getStrategy(type: Class): string;
  getExposedProperties(type: Class, way: 0 | 1): string[];
  getExcludedProperties(type: Class, way: 0 | 1): string[];
}

export const PLAIN_TO_CLASS = 0;
const CLASS_TO_PLAIN = 1;

const STORAGE_FILE = /class-transformer[\\/]cjs[\\/]storage\.js$/;

const storages = new WeakMap<Class, Storage>();
let copies: Storage[] | undefined;

/** Each install of class-transformer has its own storage, and the user's is not ours if Heddle is linked or nested. */
function loadedCopies(): Storage[] {
  if (copies) return copies;
  const files = Object.keys(require.cache ?? {}).filter((file) => STORAGE_FILE.test(file.slice(-32)));
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded on first use, synchronously
  const modules = [require('class-transformer/cjs/storage'), ...files.map((file) => require.cache[file]?.exports)];
  copies = modules.map((loaded: { defaultMetadataStorage: Storage }) => loaded.defaultMetadataStorage);
  // One search serves every class of a startup.
  void Promise.resolve().then(() => (copies = undefined));
  return copies;
}

function storage(type: Class): Storage {
  let found = storages.get(type);
  if (!found) {
    const lineage = lineageOf(type);
    const knowsIt = (copy: Storage) =>
      [copy._typeMetadatas, copy._transformMetadatas, copy._exposeMetadatas, copy._excludeMetadatas].some((byClass) =>
        lineage.some((link) => byClass.has(link)),
      );
    found = loadedCopies().find(knowsIt) ?? loadedCopies()[0];
    storages.set(type, found);
  }
  return found;
}

/** The fields that this very class marks with `@Type`, `@Transform` or `@Expose`. */
export function transformedFields(type: Class): string[] {
  const { _typeMetadatas, _transformMetadatas, _exposeMetadatas } = storage(type);
  return [_typeMetadatas, _transformMetadatas, _exposeMetadatas]
    .flatMap((byClass) => [...(byClass.get(type)?.keys() ?? [])])
    .filter((key) => typeof key === 'string');
}

export interface DeclaredType {
  readonly type: unknown;
  readonly discriminator?: Discriminator;
  readonly keepDiscriminatorProperty?: boolean;
}

/** What `@Type` says of a field. */
export function declaredTypeOf(owner: Class, key: string): DeclaredType | undefined {
  const metadata = storage(owner).findTypeMetadata(owner, key);
  if (!metadata) return undefined;
  try {
    return { ...metadata.options, type: metadata.typeFunction?.({ newObject: {}, object: {}, property: key }) };
  } catch {
    // A type chosen from the data has no answer at startup; the caller reports the missing type.
    return { ...metadata.options, type: undefined };
  }
}

export function transformsOf(owner: Class, key: string): Transform[] {
  return storage(owner)
    .findTransformMetadatas(owner, key, PLAIN_TO_CLASS)
    .filter(({ options }) => !options?.groups?.length)
    .map(({ transformFn }) => transformFn);
}

export function exposedNameOf(owner: Class, key: string): string {
  return storage(owner).findExposeMetadata(owner, key)?.options?.name ?? key;
}

export function isExcluded(owner: Class, key: string): boolean {
  if (storage(owner).getExcludedProperties(owner, PLAIN_TO_CLASS).includes(key)) return true;
  if (storage(owner).getStrategy(owner) !== 'excludeAll') return false;
  return !storage(owner).getExposedProperties(owner, PLAIN_TO_CLASS).includes(key);
}

/** An instance without the fields that `@Exclude` keeps out of responses, such as a password hash. */
export function withoutExcluded(instance: object): object {
  const type = (Object.getPrototypeOf(instance) as object | null)?.constructor as Class | undefined;
  if (!type || type.name === 'Object') return instance;
  const excluded = storage(type).getExcludedProperties(type, CLASS_TO_PLAIN);
  const excludesAll = storage(type).getStrategy(type) === 'excludeAll';
  const exposed = excludesAll ? storage(type).getExposedProperties(type, CLASS_TO_PLAIN) : undefined;
  if (excluded.length === 0 && !exposed) return instance;
  const isShown = (key: string) => !excluded.includes(key) && (exposed?.includes(key) ?? true);
  return Object.fromEntries(Object.entries(instance).filter(([key]) => isShown(key)));
}
