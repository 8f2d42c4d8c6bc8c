import { dryRun } from 'heddle';
import { executedPlan, expectPlan, mockModel, Test } from 'heddle/testing';
import * as coffee from '../../samples/coffee/app';
import * as guitar from '../../samples/guitar-lesson/app';
import * as incident from '../../samples/incident-responder/app';
import { Cluster, Pager } from '../../samples/incident-responder/cluster';
import { calling } from '../support/boot';

const compile = (module, script = []) =>
  Test.createTestingModule({ imports: [module] })
    .overrideModel(mockModel(script))
    .compile();

describe('coffee', () => {
  test('the kettle beats the pot', async () => {
    const app = await compile(coffee.AppModule);
    expectPlan(await dryRun(app, coffee.Barista, 'latte'))
      .toBe('boilKettle', 'grind', 'brew')
      .toCost(3)
      .toReach('serve');
    expect(app.events).toEqual([]);
    expect(await app.agent(coffee.Barista).run('latte')).toBe('Your latte is ready.');
  });

  test('when the kettle breaks the plan changes, for that run only', async () => {
    const app = await compile(coffee.AppModule);
    app.get(coffee.Kettle).broken = true;
    await app.agent(coffee.Barista).run('latte');
    expectPlan(executedPlan(app.events.splice(0))).toBe('boilPot', 'grind', 'brew');
    app.get(coffee.Kettle).broken = false;
    await app.agent(coffee.Barista).run('latte');
    expectPlan(executedPlan(app.events)).toInclude('boilKettle', 'brew').toAvoid('boilPot');
  });
});

test('the guitar lesson takes three steps, uses the chord book and ends with the whole lesson', async () => {
  const plan = { json: { goal: 'Teach', steps: ['Warm up', 'Chord', 'Strum'] } };
  const app = await compile(guitar.AppModule, [plan, 'a', calling('frets', { chord: 'G' }), 'b', 'c', 'The lesson']);
  expect(await app.agent(guitar.GuitarTeacher).run('Teach me')).toBe('The lesson');
  expectPlan(executedPlan(app.events)).toBe('Warm up', 'Chord', 'Strum');
  expect(app.eventsOf('toolCallCompleted')[0].result).toBe('320003');
});

describe('the incident responder', () => {
  async function respond(approve) {
    const app = await compile(incident.AppModule, [{ json: { cause: 'Bad build.', badRelease: true } }]);
    const run = await app.agent(incident.Responder).start('checkout');
    const { pending } = await run.outcome();
    expect(pending[0].question).toBe('Bad build. Roll checkout back?');
    await run.answer(pending[0].id, approve);
    return { app, output: (await run.outcome()).output };
  }

  test('tries the cheap remedy, and then rolls back once allowed', async () => {
    const { app, output } = await respond(true);
    expect(output).toBe('checkout is healthy again. Bad build.');
    expectPlan(executedPlan(app.events)).toBe('diagnose', 'restart', 'askToRollBack', 'rollBack').toReach('resolved');
    expect(app.get(Cluster)).toMatchObject({ restarts: 1, release: 41 });
  });

  test('pages someone when no remedy is left', async () => {
    const { app, output } = await respond(false);
    expect(output).toMatch(/paged/);
    expect(app.get(Pager).pages).toEqual(['checkout is down. Bad build.']);
    expect(app.get(Cluster).release).toBe(42);
  });
});
