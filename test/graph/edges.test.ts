import {
  Agent,
  Edge,
  FINISH,
  HeddleError,
  MaxIterationsError,
  Node,
  nodes,
  NoEdgeError,
  onInstanceOf,
  onText,
  onToolCall,
  onToolCalls,
  onToolFailure,
  onToolSuccess,
  RunContext,
} from 'heddle';
import { graphOf, mockModel, pathOf } from 'heddle/testing';
import { boot, calling } from '../support/boot';
import { Shop, start } from './support';

@Agent({ maxIterations: 100_000 })
class Countdown {
  @Node({ start: true })
  @Edge('tick', { when: (n) => n > 0 })
  @Edge(FINISH, { map: () => 'zero' })
  tick(n: number) {
    return n - 1;
  }
}

test('a cycle runs for 100,000 nodes with no model, and stops before the one too many', async () => {
  const agent = (await boot({ agents: [Countdown] })).agent(Countdown);
  expect(await agent.run(100_000)).toBe('zero');
  await expect(agent.run(100_001)).rejects.toThrow('Countdown did not finish within 100000 nodes');
});

test('edges are tried from top to bottom, and may be asynchronous and read ctx and the input', async () => {
  @Agent()
  class Sorter {
    @Node({ start: true })
    @Edge(FINISH, { when: async (n) => n > 100, map: async () => 'huge' })
    @Edge(FINISH, { when: (n) => n > 10, map: (n, ctx, input) => `${ctx.user} ${input} ${n}` })
    @Edge(FINISH, { when: (n) => n > 1, map: () => 'small' })
    double(n: number) {
      return n * 2;
    }
  }
  const { agent } = await start(Sorter);
  expect(await Promise.all([60, 6, 1].map((n) => agent.run(n, { user: 'ada' })))).toEqual([
    'huge',
    'ada 6 12',
    'small',
  ]);
  const error = await agent.run(0).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(NoEdgeError);
  expect(error.message).toMatch(
    'No edge of Sorter.double takes its output 0. Tried: FINISH (n > 100), FINISH (n > 10), FINISH (n > 1).',
  );
});

describe('presets', () => {
  @Agent({ tools: [Shop] })
  class Clerk {
    @Node({ start: true })
    @Edge(FINISH, onText((text) => text !== 'skip'))
    @Edge('vip', onToolCall('find', (args) => args.id === 'vip'))
    @Edge('run', onToolCalls())
    ask = nodes.requestLLM();

    @Node()
    @Edge('run')
    vip = (calls) => calls;

    @Node()
    @Edge(FINISH, { ...onToolSuccess(), map: () => 'found' })
    @Edge(FINISH, { ...onToolFailure(), map: () => 'failed' })
    run = nodes.executeTools();
  }
  const find = (...ids) => ({ toolCalls: ids.map((id) => ({ name: 'find', args: { id } })) });

  test('a reply with text and calls keeps its calls though the text edge stands first', async () => {
    const { app, agent } = await start(Clerk, { model: mockModel([{ text: 'Looking.', ...find('7') }]) });
    expect(await agent.run('?')).toBe('found');
    expect(app.get(Shop).calls).toEqual(['find 7']);
  });

  test('onToolCall forwards the other calls too, and one failure among results is a failure', async () => {
    const { app, agent } = await start(Clerk, { model: mockModel([find('bad', 'vip')]) });
    expect(await agent.run('?')).toBe('failed');
    expect(pathOf(app.events)).toEqual(['ask', 'vip', 'run']);
    expect(app.get(Shop).calls).toEqual(['find bad', 'find vip']);
  });

  test('the predicate of onText gates the edge', async () => {
    const { agent } = await start(Clerk, { model: mockModel(['skip']) });
    await expect(agent.run('?')).rejects.toThrow(
      "{ text: 'skip', toolCalls: [] }. Tried: FINISH (text), vip (calls find), run (tool calls).",
    );
  });

  test('a probe answers for nodes, reachability and routes, and runs one node', async () => {
    const graph = graphOf((await start(Clerk)).app, Clerk);
    expect([graph.start, graph.nodes]).toEqual(['ask', ['ask', 'vip', 'run']]);
    expect([graph.reaches('ask', 'run'), graph.reaches('vip', FINISH), graph.reaches('run', 'ask')]).toEqual([
      true,
      true,
      false,
    ]);
    expect(await graph.route('ask', { text: 'Hi', toolCalls: [] })).toEqual({ to: FINISH, value: 'Hi' });
    expect(await graph.run('ask', '?', { model: mockModel([calling('find')]) })).toMatchObject(calling('find'));
    expect(() => graph.reaches('ask', 'rnu')).toThrow('Clerk has no node "rnu". Its nodes are: ask, vip, run.');
  });
});

test('an instance goes by its class, which the edge makes storable', async () => {
  class Invoice {
    total = 5;
  }
  @Agent()
  class Sorter {
    @Node({ start: true })
    @Edge('bill', onInstanceOf(Invoice))
    @Edge(FINISH)
    make(kind: string) {
      return kind === 'invoice' ? new Invoice() : kind;
    }

    @Node()
    @Edge(FINISH)
    bill(invoice) {
      return `${invoice.total}`;
    }
  }
  const { agent } = await start(Sorter);
  expect([await agent.run('invoice'), await agent.run('note')]).toEqual(['5', 'note']);
});

describe('error edges', () => {
  class Declined extends Error {}
  const errors = {
    declined: new Declined('no funds'),
    plain: new TypeError('oops'),
    fatal: new HeddleError('X', 'fatal', { fatal: true }),
    limit: new MaxIterationsError('Inner', 1, 'nodes'),
  };

  @Agent()
  class Payer {
    @Node({ start: true })
    @Edge(FINISH, { when: (text) => text.length > 0 })
    @Edge(FINISH, { catch: Declined, map: (error, _ctx, input) => `${input}: ${error.message}` })
    @Edge(FINISH, { catch: Error, map: () => 'general' })
    pay(kind: string, _ctx: RunContext) {
      if (kind in errors) throw errors[kind];
      return kind;
    }
  }

  test('take an error by its class, and say so in the event', async () => {
    const { app, agent } = await start(Payer);
    expect([await agent.run('declined'), await agent.run('plain'), await agent.run('ok')]).toEqual([
      'declined: no funds',
      'general',
      'ok',
    ]);
    expect(app.eventsOf('nodeExecutionFailed')[0]).toMatchObject({
      node: 'pay',
      path: [],
      error: errors.declined,
      edge: { to: 'FINISH', index: 1, label: 'catch Declined', catches: 'Declined' },
    });
    expect(await graphOf(app, Payer).routeError('pay', errors.plain)).toEqual({ to: FINISH, value: 'general' });
  });

  test.each([
    ['fatal', /fatal/],
    ['limit', /did not finish/],
    ['', /No edge/],
  ])('a general one lets "%s" by', async (kind, message) => {
    await expect((await start(Payer)).agent.run(kind)).rejects.toThrow(message);
  });
});

test('a subclass inherits nodes, and can replace a body, the edges and the start', async () => {
  class Base {
    @Node({ start: true })
    @Edge('second')
    first(text: string) {
      return `${text} base`;
    }

    @Node()
    @Edge(FINISH)
    second(text: string) {
      return `${text} second`;
    }
  }
  @Agent()
  class Derived extends Base {
    @Node({ start: true })
    @Edge('first')
    before = (text) => `${text} before`;

    first(text: string) {
      return `${text} derived`;
    }

    @Edge(FINISH, { map: (text) => text.toUpperCase() })
    second(text: string) {
      return super.second(text);
    }
  }
  expect(await (await start(Derived)).agent.run('x')).toBe('X BEFORE DERIVED SECOND');
});
