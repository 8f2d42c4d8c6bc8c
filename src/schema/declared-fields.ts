import 'reflect-metadata';
import { transformedFields } from './class-transformer';
import { validatedFields } from './class-validator';
import { describedFields } from './descriptions';
import type { Class } from './schema';
import { lineageOf } from './values';

/** The decorated fields of a class, inherited ones first. Other fields leave no trace at run time. */
export function declaredFields(type: Class): string[] {
  const fields = lineageOf(type)
    .reverse()
    .flatMap((link) => [...describedFields(link), ...validatedFields(link), ...transformedFields(link)]);
  return [...new Set(fields)].filter((field) => typeof field === 'string');
}

export function designTypeOf(type: Class, field: string): unknown {
  return Reflect.getMetadata('design:type', type.prototype as object, field);
}
