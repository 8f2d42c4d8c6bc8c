import { IsString } from 'class-validator';
import { Agent, Clock, compression, Injectable, memoryStore, RunContext, Strategy, Tool, tool } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { FakeClock, mockModel, Test } from 'heddle/testing';
import { setTimeout as sleep } from 'node:timers/promises';
import { tempFile } from '../stores/temp-file';
import { boot, calling, forever, gate, problemsOf } from '../support/boot';

class Trip {
  @IsString() city!: string;
}

let undone;
let whileUndoing;
beforeEach(() => {
  undone = [];
  whileUndoing = () => {};
});

@Injectable()
class Travel {
  @Tool({ undo: 'cancel' })
  book(trip: Trip) {
    return { id: `booking of ${trip.city.slice(0, 9)}`, on: new Date(7) };
  }

  async cancel(trip: Trip, booking) {
    undone.push({ trip, booking });
    await whileUndoing(trip.city);
  }

  @Tool()
  mail() {}
}

@Agent({ tools: [Travel] })
class Planner {}

const app = { providers: [Travel], agents: [Planner] };
const booking = (...cities) => cities.map((city) => calling('book', { city }));
const cities = () => undone.map(({ trip }) => trip.city);
const statuses = ({ calls }) => calls.map(({ toolName, status }) => `${toolName} ${status}`);

async function finished(replies, { secrets, sessionId, user, ...options } = {}, metadata: object = app) {
  const started = await boot(metadata, { model: mockModel([...replies, 'Done']), ...options });
  const run = await started.agent(Planner).start('Go', { secrets, sessionId, user });
  await run.outcome();
  return run;
}

test('calls are undone newest first, once, with their arguments and results as they were', async () => {
  const run = await finished([...booking('Oslo', 'Rome'), calling('mail'), calling('book'), calling('nothing')]);
  const report = await run.rollback();
  expect(statuses(report)).toEqual(['mail noUndo', 'book undone', 'book undone']);
  expect(report.complete).toBe(true);
  expect(cities()).toEqual(['Rome', 'Oslo']);
  expect(undone[0].trip).toBeInstanceOf(Trip);
  expect(undone[0].booking).toEqual({ id: 'booking of Rome', on: new Date(7) });
  expect(await run.rollback()).toEqual(report);
  expect(undone).toHaveLength(2);
});

test('long arguments are stored once', async () => {
  const [store, city] = [memoryStore(), 'x'.repeat(5000)];
  const run = await finished(booking(city), { store });
  await run.rollback();
  expect(cities()).toEqual([city]);
  expect(JSON.stringify(await store.read(run.id)).split(city)).toHaveLength(2);
});

test('an undo gets the arguments that a feature put in place, and a call that a feature answered has none', async () => {
  const feature = {
    wrapTool: async (call, next) => (call.args.city === 'Oslo' ? 'cached' : next({ ...call, args: { city: 'Bern' } })),
  };
  await (await finished(booking('Oslo', 'Rome'), { features: [feature] })).rollback();
  expect(cities()).toEqual(['Bern']);
});

test('it goes back to a step, from which the run can be forked, and a fork undoes only its own calls', async () => {
  const run = await finished([...booking('Oslo', 'Rome'), 'Done', ...booking('Bern')]);
  const steps = await run.steps();
  await run.rollback({ to: steps[3].id });
  expect(cities()).toEqual(['Rome']);
  await expect(run.fork({ from: steps.at(-1).id })).rejects.toMatchObject({ code: 'ROLLED_BACK' });
  const fork = await run.fork({ from: steps[3].id });
  await fork.outcome();
  await fork.rollback();
  await run.rollback();
  expect(cities()).toEqual(['Rome', 'Bern', 'Oslo']);
});

test('it finds the calls of sub-agents and branches, and those that compression removed', async () => {
  @Agent({ tools: [Travel, Planner] })
  class Boss {
    @Strategy()
    async go(_, ctx: RunContext) {
      const book = (city) => (inner) => inner.executeTools([{ id: 'same', name: 'book', args: { city } }]);
      await ctx.executeTools((await ctx.requestLLM('Go')).toolCalls);
      await ctx.parallel([book('Rome'), (inner) => sleep(5).then(() => book('Bern')(inner))]);
      await ctx.requestLLM([]);
      await ctx.history.compress(compression.window(1));
      throw new Error('Sold out');
    }
  }
  const model = mockModel([calling('Planner', { input: 'Oslo' }), ...booking('Oslo'), 'Booked', 'Fine']);
  const run = await (await boot({ providers: [Travel], agents: [Planner, Boss] }, { model })).agent(Boss).start('');
  await run.outcome();
  expect(statuses(await run.rollback())).toEqual(['book undone', 'book undone', 'book undone']);
  expect(cities()).toEqual(['Bern', 'Rome', 'Oslo']);
  await expect(run.retry()).rejects.toMatchObject({ code: 'ROLLED_BACK' });
});

test('an undo that throws is reported, is not tried again, and does not stop the rest', async () => {
  whileUndoing = (city) => city === 'Rome' && Promise.reject(new Error('Too late'));
  const run = await finished(booking('Oslo', 'Rome'));
  const expected = {
    complete: false,
    calls: [{ status: 'failed', reason: 'Too late', toolArgs: { city: 'Rome' } }, { status: 'undone' }],
  };
  expect(await run.rollback()).toMatchObject(expected);
  expect(await run.rollback()).toMatchObject(expected);
  expect(cities()).toEqual(['Rome', 'Oslo']);
});

test('a run must be over, and a call that never returned has an unknown outcome', async () => {
  const { opened, open } = gate();
  const pay = tool({ name: 'pay', execute: () => (open(), forever()), undo: () => undone.push('pay') });
  @Agent({ tools: [pay] })
  class Payer {}
  const run = await (
    await boot({ agents: [Payer] }, { model: mockModel([calling('pay', { cents: 5 })]) })
  )
    .agent(Payer)
    .start('');
  await opened;
  await expect(run.rollback()).rejects.toMatchObject({ code: 'NOT_OVER' });
  await run.cancel();
  expect(await run.rollback()).toMatchObject({
    complete: false,
    calls: [{ status: 'unknown', toolArgs: { cents: 5 } }],
  });
  expect(undone).toEqual([]);
});

test('an undo waits for the secrets that its arguments held', async () => {
  const store = memoryStore();
  const secrets = { token: 'hunter2-secret' };
  const { id } = await finished(booking(secrets.token), { store, secrets });
  const run = await (await boot(app, { model: mockModel(), store, execute: false })).findRun(id);
  expect((await run.rollback()).calls[0]).toMatchObject({
    status: 'failed',
    reason: expect.stringContaining('{ secrets }'),
  });
  expect((await run.rollback({ secrets })).complete).toBe(true);
  expect(cities()).toEqual([secrets.token]);
});

test('rollbacks that race from two apps on one file undo each call once, in order', async () => {
  const file = tempFile();
  const order = [];
  whileUndoing = (city) => sleep(city === 'Bern' ? 60 : 1).then(() => order.push(city));
  const run = await finished(booking('Oslo', 'Rome', 'Bern'), { store: sqliteStore(file) });
  const other = await (await boot(app, { model: mockModel(), store: sqliteStore(file) })).findRun(run.id);
  const reports = await Promise.all([run, other, run, other].map((handle) => handle.rollback()));
  expect(order).toEqual(['Bern', 'Rome', 'Oslo']);
  expect(reports.map(({ complete }) => complete)).toEqual([true, true, true, true]);
});

test('an undo that was under way when its process died is not started again', async () => {
  const file = tempFile();
  const { opened, open } = gate();
  whileUndoing = (city) => city === 'Rome' && (open(), forever());
  const appAt = (time) =>
    Test.createTestingModule(app, {
      store: sqliteStore(file),
      model: mockModel([...booking('Oslo', 'Rome', 'Bern'), 'Done']),
    })
      .overrideProvider(Clock)
      .useValue(new FakeClock(time))
      .compile();
  const first = await appAt(0);
  const run = await first.agent(Planner).start('Go');
  await run.outcome();
  void run.rollback();
  await opened;
  await first.close({ timeoutMs: 0 });

  const second = await appAt(10_000);
  const report = await (await second.findRun(run.id)).rollback();
  await second.close();
  expect(statuses(report)).toEqual(['book undone', 'book unknown', 'book undone']);
  expect(cities()).toEqual(['Bern', 'Rome', 'Oslo']);
});

test('an undo that names no method is a startup problem', async () => {
  @Injectable()
  class Hotel {
    @Tool({ undo: 'cancle' })
    book() {}
  }
  expect(await problemsOf({ providers: [Hotel] })).toEqual([expect.stringContaining('Hotel.book: "undo" is "cancle"')]);
});
