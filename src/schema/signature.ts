import 'reflect-metadata';
import { unwrappedMethod } from './descriptions';
import type { Class } from './schema';
import { writtenParameters, type WrittenParameter } from './syntax';
import { lineageOf } from './values';

/** What can be seen of a method's parameters at run time. */
export interface Signature {
  /** Undefined where the compiler emitted no metadata. */
  readonly types?: readonly unknown[];
  /** Undefined where the source is not the method as written. */
  written(): readonly WrittenParameter[] | undefined;
  isMinified(): boolean;
}

export function signatureOf(type: Class, member: string): Signature {
  const typesOf = (link: Class) =>
    Reflect.getOwnMetadata('design:paramtypes', link.prototype as object, member) as unknown[] | undefined;
  // Names and types must come from one declaration: an undecorated override may rename or drop parameters.
  const lineage = lineageOf(type);
  const owner = lineage.find(typesOf) ?? lineage.find((link) => Object.hasOwn(link.prototype, member)) ?? type;
  const types = typesOf(owner);
  const method = unwrappedMethod(owner, member) ?? Object.getOwnPropertyDescriptor(owner.prototype, member)?.value;
  const source = typeof method === 'function' ? Function.prototype.toString.call(method) : '';

  return {
    types,
    written() {
      const written = writtenParameters(source, member);
      return !types || written?.length === types.length ? written : undefined;
    },
    // One-letter names alone prove nothing (`add(a, b) {`), but no compiler drops the spaces too unless it minifies.
    isMinified: () => /^[^(]*\([\w$](=[^,()]+)?(,[\w$](=[^,()]+)?)*\)\{(?!cov_)/.test(source),
  };
}
