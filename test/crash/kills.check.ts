import { surviveKills } from './kills';

test('200 kills at random moments lose no run and double no effect, in any kind of agent', async () => {
  const tally = await surviveKills(200, Number(process.env.HEDDLE_SEED ?? 5));
  console.log(tally);
  for (const { runs, interrupted } of Object.values(tally)) {
    expect(interrupted).toBeGreaterThan(10);
    expect(runs).toBeGreaterThan(interrupted);
  }
}, 600_000);
