/** Costs that agree to twelve digits are equal, so that 0.1 + 0.2 ties with 0.3. */
export function cheaper(a: number, b: number): boolean {
  return a < b * (1 - 1e-12);
}

/**
 * The first value of any field that will hold a cost. If V8 has seen only integers in a field, the first fraction
 * changes the layout of its class, and code that was already optimised runs ten times slower from then on.
 */
export const UNSET = NaN;

export function isCost(cost: unknown): cost is number {
  return typeof cost === 'number' && cost >= 0 && cost <= Number.MAX_SAFE_INTEGER;
}

/** A total without the noise of binary fractions. */
export function tidy(total: number): number {
  if (Number.isInteger(total)) return total;
  const rounded = Number(total.toPrecision(10));
  return Math.abs(rounded - total) <= total * 1e-13 ? rounded : total;
}
