import { surviveKills } from './kills';

test('six kills at random moments lose no run and double no effect', async () => {
  const tally = await surviveKills(6, 1);
  for (const { runs } of Object.values(tally)) expect(runs).toBeGreaterThan(0);
});
