/**
 * Declares tests that spend their time waiting, and so all run at once before the first is reported. `test.concurrent`
 * will not do: once one of its tests has ended, jest refuses the lazy `require`s of the others.
 */
export function overlapping(timeoutMs = 60_000): (name: string, body: () => Promise<unknown>) => void {
  const bodies: (() => Promise<unknown>)[] = [];
  let results: Promise<unknown>[] = [];
  beforeAll(async () => {
    results = bodies.map((body) => body());
    await Promise.allSettled(results);
  }, timeoutMs);
  return (name, body) => {
    const index = bodies.push(body) - 1;
    test(name, async () => void (await results[index]));
  };
}
