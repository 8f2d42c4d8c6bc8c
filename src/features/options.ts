import { invalidOption } from '../errors/invalid-option';

/** Throws unless each option is left out or is a number above 0. */
export function checkPositive(where: string, options: Record<string, unknown>, whole?: 'whole'): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || (typeof value === 'number' && value > 0 && (!whole || Number.isInteger(value))))
      continue;
    throw invalidOption(`${where}: "${name}" is ${String(value)}. Give a ${whole ? 'whole ' : ''}number above 0.`);
  }
}
