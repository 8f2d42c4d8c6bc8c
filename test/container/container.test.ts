import { Inject, InjectAgent, Injectable, Optional } from 'heddle';
import { Container } from '../../src/app/container/container';
import { agentInjectionsOf } from '../../src/decorators/inject';
import { moduleOf } from './boot';

class Clock {}

@Injectable()
class Timer {
  constructor(readonly clock: Clock) {}
}

const plan = (metadata, options = {}) =>
  Container.plan(moduleOf(metadata), { globals: [], agentRef: (type) => `ref to ${type.name}`, ...options });

async function start(container) {
  await container.instantiate();
  expect(container.problems).toEqual([]);
  await container.init();
  return container;
}

const whats = (container) => container.problems.map(({ what }) => what);

it('constructs nothing while planning, then everything that has no problem', async () => {
  const make = jest.fn(() => 'made');
  const container = plan({ providers: [Timer, { provide: 'fine', useFactory: make }] });
  expect([make.mock.calls.length, container.problems.length]).toEqual([0, 1]);
  await Promise.all([container.instantiate(), container.instantiate()]);
  expect([container.get('fine'), make.mock.calls.length]).toEqual(['made', 1]);
  expect(container.instanceOf(container.lookup(Timer, container.modules[0]))).toBeUndefined();
});

it('constructs neither twice when two singletons look each other up during construction', async () => {
  const made = [];
  const peer = (provide, other) => ({ provide, useFactory: () => made.push(provide) && container.get(other) });
  const container = plan({ providers: [peer('a', 'b'), peer('b', 'a')] });
  await container.instantiate();
  expect(made).toEqual(['a', 'b']);
  expect(whats(container)).toEqual(['"b"', '"a"'].map((name) => expect.stringContaining(`${name} has not been`)));
});

it('shows globals to every module that sees no provider of its own', async () => {
  const imports = [moduleOf({ providers: [Timer] })];
  const providers = [{ provide: Clock, useValue: 'own' }];
  const container = await start(plan({ imports, providers }, { globals: [Clock] }));
  expect(container.get(Timer).clock).toBeInstanceOf(Clock);
  expect(container.get(Clock)).toBe('own');
});

describe('overrides', () => {
  const overrides = [{ provide: Clock, useValue: 'fake' }];

  it('replace a token in every module and among the globals, with its dependencies', async () => {
    const real = { provide: Clock, useFactory: () => 'real', inject: ['absent'] };
    const imports = [moduleOf({ providers: [Timer, real] })];
    const container = await start(plan({ imports }, { globals: [Clock], overrides }));
    expect([container.get(Timer).clock, container.get(Clock)]).toEqual(['fake', 'fake']);
    expect(container.lookup(Clock, container.modules[1]).type).toBe(Clock);
  });

  it('are a problem when they match nothing, until their class is adopted', () => {
    const container = plan({}, { overrides });
    expect(whats(container)).toEqual(['no module provides Clock, so the override replaces nothing.']);
    container.adopt(Clock, container.modules[0]);
    expect(container.problems).toEqual([]);
  });

  it("replace the outside container's providers", async () => {
    const container = await start(plan({ providers: [Timer] }, { overrides, outside: { get: () => 'theirs' } }));
    expect(container.get(Timer).clock).toBe('fake');
  });
});

it('checks an adopted class like any other, in any order of adoption', async () => {
  const container = plan({});
  const [root] = container.modules;
  const timer = container.adopt(Timer, root);
  expect(whats(container)).toEqual([expect.stringContaining('Clock is not provided')]);
  container.adopt(Clock, root);
  expect(container.adopt(Timer, root)).toBe(timer);
  expect((await start(container)).instanceOf(timer).clock).toBeInstanceOf(Clock);
});

describe('an outside container', () => {
  it('supplies what no module provides, is asked once, and keeps its own hooks', async () => {
    const clock = { onModuleInit: jest.fn(), onModuleDestroy: jest.fn() };
    const outside = { get: jest.fn(() => clock) };
    const container = await start(plan({ providers: [Timer, { provide: 'alias', useExisting: Clock }] }, { outside }));
    await container.destroy();
    expect(container.get(Timer).clock).toBe(clock);
    expect(outside.get.mock.calls).toEqual([[Clock]]);
    expect([...clock.onModuleInit.mock.calls, ...clock.onModuleDestroy.mock.calls]).toEqual([]);
  });

  it('does not cover up a missing export', () => {
    const metadata = { imports: [moduleOf({ providers: [Clock] })], providers: [Timer] };
    expect(whats(plan(metadata, { outside: { get: () => 1 } }))).toEqual([expect.stringContaining('does not export')]);
  });

  it('has its refusal quoted', () => {
    const get = () => {
      throw new Error('Clock is request-scoped.');
    };
    expect(whats(plan({ providers: [Timer] }, { outside: { get } }))).toEqual([
      expect.stringContaining('the outside container said: Clock is request-scoped.'),
    ]);
  });
});

describe('@InjectAgent', () => {
  class Triage {
    constructor(@InjectAgent(() => Billing) readonly billing) {}
  }
  class Billing {
    @InjectAgent(Triage) triage;
    @Inject(Clock) @Optional() clock;
  }

  it('lets two agents hold each other', async () => {
    const container = await start(plan({ agents: [Triage, Billing] }));
    expect([container.get(Triage).billing, container.get(Billing).triage]).toEqual(['ref to Billing', 'ref to Triage']);
  });

  it('needs an agent that the module sees', () => {
    expect(plan({ agents: [Triage] }).problems[0].fix).toContain('Add Billing to the agents of AppModule');
    expect(whats(plan({ agents: [Triage], providers: [Billing] }))).toEqual([expect.stringContaining('not an agent')]);
    expect(whats(plan({ agents: [Triage], imports: [moduleOf({ agents: [Billing] })] }))).toContainEqual(
      expect.stringMatching(/Billing is provided by .* does not export it/),
    );
  });

  it('reports an agent that is not declared yet', () => {
    class Early {
      @InjectAgent(() => Late) late;
    }
    expect(whats(plan({ providers: [Early] }))).toEqual(['the property has @InjectAgent(undefined).']);
    class Late {}
  });

  it('can be read back, through inheritance', () => {
    class Both extends Triage {
      @Optional() @InjectAgent(Triage) other;
    }
    expect(agentInjectionsOf(Both)).toEqual([
      { key: 0, agent: Billing, optional: false },
      { key: 'other', agent: Triage, optional: true },
    ]);
  });
});
