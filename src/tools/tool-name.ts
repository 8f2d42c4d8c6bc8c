import { createHash } from 'node:crypto';
import { TOOL_NAME } from './tool-definition';

/**
 * Gives each name from elsewhere a distinct one that providers accept. A name that is acceptable stays, and the order
 * makes no difference, so stored runs find their tools again.
 */
export function toolNames(names: readonly string[]): string[] {
  const cleaned = names.map((name) => name.replace(/[^\w-]/g, '_').replace(/^(?![A-Za-z_])/, '_'));
  const uses = new Map<string, number>();
  for (const name of cleaned) uses.set(name, (uses.get(name) ?? 0) + 1);
  return names.map((name, index) => {
    const clean = cleaned[index];
    if (TOOL_NAME.test(clean) && (clean === name || uses.get(clean) === 1)) return clean;
    return `${clean.slice(0, 55)}_${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
  });
}
