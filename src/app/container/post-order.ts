/**
 * Lists everything reachable from `starts`, each item after those it points to. It keeps its own stack, so the depth
 * of a chain is no concern. `onCycle` gets the two ends of an edge that closes a cycle, and the cycle on demand.
 */
export function postOrder<T>(
  starts: Iterable<T>,
  edgesOf: (item: T) => readonly T[],
  onCycle?: (from: T, to: T, members: () => T[]) => void,
): T[] {
  const done = new Set<T>();
  const depths = new Map<T, number>();
  const stack: { item: T; edges: Iterator<T> }[] = [];
  const enter = (item: T) => {
    depths.set(item, stack.length);
    stack.push({ item, edges: edgesOf(item).values() });
  };

  for (const start of starts) {
    if (!done.has(start)) enter(start);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const edge = top.edges.next();
      if (edge.done) {
        done.add(top.item);
        stack.pop();
      } else if (!depths.has(edge.value)) {
        enter(edge.value);
      } else if (!done.has(edge.value)) {
        onCycle?.(top.item, edge.value, () => stack.slice(depths.get(edge.value)).map(({ item }) => item));
      }
    }
  }
  return [...done];
}
