import { toError } from '../../errors/to-error';
import type { ValidationArguments } from '../class-validator';
import type { Reading } from '../reading';
import { formatPath, isThenable, own, type Fields } from '../values';
import type { Field, Rule } from './shape';

/** Runs a field's class-validator constraints as class-validator would, without its search for them on each call. */
export function checkRules(field: Field, instance: Fields, reading: Reading): void {
  const inherited = field.key in Object.prototype;
  const value = inherited ? own(instance, field.key) : instance[field.key];
  for (const condition of field.conditions) {
    if (!condition(instance, value)) return;
  }
  if (value === undefined && field.presence !== 'computed') {
    if (field.presence !== 'optional') reading.fail('required', 'is required', pathOf(field, reading));
    return;
  }
  const targetName = instance.constructor.name;
  for (const rule of field.rules) {
    const { validateIf, constraints } = rule.validation;
    const args = { targetName, property: field.key, object: instance, value, constraints };
    try {
      if (validateIf && !validateIf(instance, value)) continue;
      const verdict = judge(rule, args);
      if (isThenable(verdict)) reading.pending.push(awaitVerdict(verdict, rule, args, pathOf(field, reading), reading));
      else if (!verdict) reading.fail(rule.name, messageOf(rule, args), pathOf(field, reading));
    } catch (thrown) {
      reading.fail(rule.name, couldNotCheck(thrown), pathOf(field, reading));
    }
  }
}

function pathOf(field: Field, reading: Reading): string {
  return formatPath([...reading.path, field.name]);
}

function couldNotCheck(thrown: unknown): string {
  return `could not be checked: ${toError(thrown).message}`;
}

function judge({ validation, constraint }: Rule, args: ValidationArguments): unknown {
  const validator = constraint.instance;
  if (!validation.each || !Array.isArray(args.value)) return validator.validate(args.value, args);
  const verdicts = args.value.map((item) => validator.validate(item, args));
  return verdicts.some(isThenable) ? Promise.all(verdicts).then((all) => all.every(Boolean)) : verdicts.every(Boolean);
}

async function awaitVerdict(verdict: unknown, rule: Rule, args: ValidationArguments, path: string, reading: Reading) {
  try {
    if (!(await verdict)) reading.fail(rule.name, messageOf(rule, args), path);
  } catch (thrown) {
    reading.fail(rule.name, couldNotCheck(thrown), path);
  }
}

function messageOf({ name, validation, constraint }: Rule, args: ValidationArguments): string {
  const template = validation.message || constraint.instance.defaultMessage?.(args) || `$property breaks rule ${name}`;
  const text = typeof template === 'function' ? template(args) : template;
  return text.replace(/\$(property|target|value|constraint(\d+))/g, (token, word: string, position?: string) => {
    if (word === 'property') return args.property;
    if (word === 'target') return args.targetName;
    if (word === 'value') return typeof args.value === 'object' ? token : String(args.value).slice(0, 200);
    const limit = args.constraints?.[Number(position) - 1];
    return Array.isArray(limit) ? limit.join(', ') : String(limit);
  });
}
