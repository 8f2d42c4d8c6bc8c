import { HeddleError } from '../errors/heddle-error';

/** Throws if a decorator's second argument is the context of a standard decorator, where a legacy one gets a key. */
export function refuseStandard(key: unknown): void {
  if (typeof key !== 'object' || key === null) return;
  throw new HeddleError(
    'STANDARD_DECORATORS',
    `A decorator on "${String((key as { name?: unknown }).name)}" was compiled as a standard (TC39) decorator. ` +
      'Set "experimentalDecorators" and "emitDecoratorMetadata" to true in a tsconfig.json that includes this file, ' +
      'or for swc "jsc.transform.legacyDecorator" and "jsc.transform.decoratorMetadata".',
    { fatal: true },
  );
}
