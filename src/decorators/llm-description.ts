import 'reflect-metadata';
import { setDescription, type DescriptionOptions } from '../schema/descriptions';
import type { Class } from '../schema/schema';
import { SchemaError } from '../schema/schema-error';
import { refuseStandard } from './refuse-standard';

type AnyDecorator = (target: object, member?: string | symbol, detail?: number | PropertyDescriptor) => void;

/** Tells the model what a class, method, parameter or property is for. */
export function LLMDescription(text: string, options?: DescriptionOptions): AnyDecorator {
  return (target, member, detail) => {
    refuseStandard(member);
    const index = typeof detail === 'number' ? detail : undefined;
    if (typeof target !== 'function') {
      setDescription(target.constructor as Class, { ...options, text }, String(member), index);
    } else if (member === undefined && index === undefined) {
      setDescription(target as Class, { ...options, text });
    } else {
      const where = `${target.name}.${String(member ?? 'constructor')}`;
      const what = '@LLMDescription is on a static member or a constructor parameter, which no model sees.';
      throw new SchemaError([{ where, what, fix: 'Put it on an instance property or method.' }]);
    }
  };
}
