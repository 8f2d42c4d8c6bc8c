import type { Class } from './schema';
import type { Fields } from './values';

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
  findTypeMetadata(type: Class, key: string): TypeMetadata | undefined;
  findExposeMetadata(type: Class, key: string): { options?: { name?: string } } | undefined;
  findTransformMetadatas(type: Class, key: string, way: 0): { transformFn: Transform; options?: { groups?: [] } }[];
  getStrategy(type: Class): string;
  getExposedProperties(type: Class, way: 0): string[];
  getExcludedProperties(type: Class, way: 0): string[];
}

export const PLAIN_TO_CLASS = 0;

let loaded: Storage | undefined;

function storage(): Storage {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loaded on first use, synchronously
  loaded ??= (require('class-transformer/cjs/storage') as { defaultMetadataStorage: Storage }).defaultMetadataStorage;
  return loaded;
}

/** The fields that this very class marks with `@Type`, `@Transform` or `@Expose`. */
export function transformedFields(type: Class): string[] {
  const { _typeMetadatas, _transformMetadatas, _exposeMetadatas } = storage();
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
  const metadata = storage().findTypeMetadata(owner, key);
  if (!metadata) return undefined;
  try {
    return { ...metadata.options, type: metadata.typeFunction?.({ newObject: {}, object: {}, property: key }) };
  } catch {
    // A type chosen from the data has no answer at startup; the caller reports the missing type.
    return { ...metadata.options, type: undefined };
  }
}

export function transformsOf(owner: Class, key: string): Transform[] {
  return storage()
    .findTransformMetadatas(owner, key, PLAIN_TO_CLASS)
    .filter(({ options }) => !options?.groups?.length)
    .map(({ transformFn }) => transformFn);
}

export function exposedNameOf(owner: Class, key: string): string {
  return storage().findExposeMetadata(owner, key)?.options?.name ?? key;
}

export function isExcluded(owner: Class, key: string): boolean {
  if (storage().getExcludedProperties(owner, PLAIN_TO_CLASS).includes(key)) return true;
  if (storage().getStrategy(owner) !== 'excludeAll') return false;
  return !storage().getExposedProperties(owner, PLAIN_TO_CLASS).includes(key);
}
