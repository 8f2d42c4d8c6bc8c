import { IsInt } from 'class-validator';
import { Agent, Edge, FINISH, Node, nodes, onText, onToolCalls, RejectedError, Subgraph, Tool } from 'heddle';
import { graphOf, mockModel, pathOf } from 'heddle/testing';
import { calling } from '../support/boot';
import { answerAll, only, Shop, start, texts, Till, toolsOf } from './support';

@Subgraph()
class Loop {
  @Node({ start: true }) @Edge('run', onToolCalls()) @Edge(FINISH, onText()) ask = nodes.requestLLM();
  @Node() @Edge('send') run = nodes.executeTools();
  @Node() @Edge('run', onToolCalls()) @Edge(FINISH, onText()) send = nodes.sendToolResults();
}

/** An agent that runs `work`, and then asks the model about its output. */
function around(work, model, options = {}, providers = []) {
  @Agent({ systemPrompt: 'Outer', tools: [Shop, Till], temperature: 1, topP: 0.5, ...options })
  class Outer {
    @Node({ start: true }) @Edge('after') inner = work;
    @Node() @Edge(FINISH, onText()) after = nodes.requestLLM();
  }
  return start(Outer, { model, providers: [Loop, ...providers] });
}

test('a subgraph inherits tools and shares the conversation', async () => {
  const model = mockModel(['inside', 'outside']);
  await (await around(nodes.subgraph(Loop), model)).agent.run('q');
  expect(toolsOf(model.requests[0])).toEqual(['find', 'refund']);
  expect(texts(model.requests[1].messages)).toEqual(['Outer', 'q', 'inside', 'inside']);
});

test('its model, parameters, prompt and fresh history hold inside it alone', async () => {
  const [inner, outer] = [mockModel(['inside']), mockModel(['outside', 'again'])];
  const settings = { model: inner, temperature: 0, systemPrompt: 'Inner', history: 'fresh', tools: [] };
  await (await around(nodes.subgraph(Loop, settings), outer)).agent.run('q');
  expect(inner.requests[0]).toMatchObject({ temperature: 0, topP: 0.5, tools: [] });
  expect(texts(inner.requests[0].messages)).toEqual(['Inner', 'q']);
  expect(outer.requests[0].temperature).toBe(1);
  expect(texts(outer.requests[0].messages)).toEqual(['Outer', 'inside']);
});

test('a tool that is not on its list does not run', async () => {
  const model = mockModel([calling('find', { id: '1' }), 'inside', 'outside']);
  const { app, agent } = await around(nodes.subgraph(Loop, { tools: [Till] }), model);
  await agent.run('q');
  expect(app.get(Shop).calls).toEqual([]);
  expect(model.requests[1].lastText).toMatch('There is no tool named "find". The tools on offer are: refund.');
});

test('the model can choose its tools, once, and the choice holds after a pause', async () => {
  const model = mockModel([
    { json: { tools: ['refund', 'unknown'] } },
    calling('refund', { id: '1' }),
    'inside',
    'outside',
  ]);
  const { agent } = await around(nodes.subgraph(Loop, { tools: { selectFor: (input) => `Handle ${input}` } }), model);
  expect(await answerAll(await agent.start('q'), { approved: true })).toMatchObject({ output: 'outside' });
  expect(model.requests[0].lastText).toMatch(/Task: Handle q[^]*- find[^]*- refund/);
  expect(model.requests.map(toolsOf)).toEqual([[], ['refund'], ['refund'], ['find', 'refund']]);
  expect(texts(model.requests[1].messages)).toEqual(['Outer', 'q']);
});

describe('nested and reused subgraphs', () => {
  @Subgraph()
  class Leaf {
    constructor(private readonly shop: Shop) {}

    @Tool() own() {}

    @Node({ start: true })
    @Edge(FINISH)
    look(id: string) {
      return this.shop.find(id);
    }
  }
  @Subgraph()
  class Twice {
    @Node({ start: true }) @Edge('two') one = nodes.subgraph(Leaf);
    @Node() @Edge(FINISH) two = nodes.subgraph(Leaf);
  }

  test('are injected, and their events give the path and the edge', async () => {
    const { app, agent } = await around(
      nodes.subgraph(Twice),
      mockModel(({ lastText }) => lastText),
      {},
      [Leaf, Twice],
    );
    expect(await agent.run('1')).toBe('order order 1');
    expect(pathOf(app.events)).toEqual([
      'inner',
      'inner/one',
      'inner/one/look',
      'inner/two',
      'inner/two/look',
      'after',
    ]);
    expect(app.eventsOf('subgraphExecutionCompleted').map(({ subgraph, path }) => `${subgraph} ${path}`)).toEqual([
      'Leaf inner,one',
      'Leaf inner,two',
      'Twice inner',
    ]);
    expect(app.eventsOf('nodeExecutionCompleted')[1]).toMatchObject({
      node: 'one',
      path: ['inner'],
      output: 'order 1',
      edge: { to: 'two' },
    });
    expect(graphOf(app, 'Outer').subgraph('inner').subgraph('two').nodes).toEqual(['look']);
  });

  test('count towards one maxIterations, and report their failure', async () => {
    const { app, agent } = await around(nodes.subgraph(Twice), mockModel(), { maxIterations: 4 }, [Leaf, Twice]);
    await expect(agent.run('1')).rejects.toThrow('within 4 nodes');
    expect(app.get(Shop).calls).toEqual(['find 1']);
    expect(app.eventsOf('subgraphExecutionFailed').map(({ subgraph }) => subgraph)).toEqual(['Leaf', 'Twice']);
  });

  test('offer their own @Tool methods', async () => {
    @Subgraph()
    class Tooled extends Loop {
      @Tool() own() {}
    }
    const model = mockModel(['inside', 'outside']);
    await (await around(nodes.subgraph(Tooled), model, {}, [Tooled])).agent.run('q');
    expect(model.requests.map(toolsOf)).toEqual([
      ['find', 'refund', 'own'],
      ['find', 'refund'],
    ]);
  });
});

describe('tasks', () => {
  class Total {
    @IsInt() cents: number;
  }

  test('finish through a tool where the model has no structured output, and run its other calls first', async () => {
    @Agent()
    class Biller extends only(nodes.task((id) => `Bill ${id}`, { tools: [Shop], output: Total })) {}
    const finish = (cents) => ({ name: 'final_answer', args: { cents } });
    const script = [{ toolCalls: [finish(1.5)] }, { toolCalls: [finish(2), { name: 'find', args: { id: '1' } }] }];
    const { app, agent } = await start(Biller, {
      model: mockModel(script, { capabilities: { structuredOutput: false } }),
    });
    expect(await agent.run('1')).toStrictEqual(Object.assign(new Total(), { cents: 2 }));
    expect(app.get(Shop).calls).toEqual(['find 1']);
  });

  test.each([
    ['a task', nodes.task(String), 4],
    ['a task with an output', nodes.task(String, { output: Total }), 4],
    ['a structured request', nodes.requestStructured(Total, { useTools: true }), 5],
  ])('maxIterations stops %s whose model never stops calling', async (_name, work, calls) => {
    @Agent({ tools: [Shop], maxIterations: 5 })
    class Busy extends only(work) {}
    const { app, agent } = await start(Busy, { model: mockModel(() => calling('find', { id: '1' })) });
    await expect(agent.run('go')).rejects.toThrow('did not finish within 5');
    expect(app.get(Shop).calls).toHaveLength(calls);
  });
});

describe('retryWithFeedback', () => {
  const check = (text) => ({ passed: text === 'good', feedback: `${text} will not do` });
  const rejected = (text) => `An earlier attempt gave:\n${text}\n\nIt was rejected: ${text} will not do`;

  test.each(['shared', 'fresh'])('starts each attempt over with all the feedback, on a %s history', async (history) => {
    const model = mockModel(['bad', 'worse', 'good', 'end']);
    await (await around(nodes.retryWithFeedback(nodes.subgraph(Loop, { history }), { check }), model)).agent.run('q');
    expect(texts(model.requests[2].messages)).toEqual(['Outer', rejected('bad'), rejected('worse'), 'q']);
    expect(texts(model.requests[3].messages)).not.toContain('bad');
  });

  test('throws with the last output when the attempts are used up, and a judge leaves no trace', async () => {
    const no = { json: { passed: false, feedback: 'Rhyme' } };
    const model = mockModel(['one', no, 'two', no]);
    const { agent } = await around(
      nodes.retryWithFeedback(nodes.task(String), { check: nodes.judge('It rhymes'), attempts: 2 }),
      model,
    );
    const error = await agent.run('q').catch((thrown) => thrown);
    expect(error).toBeInstanceOf(RejectedError);
    expect(error).toMatchObject({ output: 'two', feedback: 'Rhyme', attempts: 2 });
    expect(model.requests[2].messages).toHaveLength(3);
  });

  test('goes on from the right attempt after an approval', async () => {
    const model = mockModel(['bad', calling('refund', { id: '1' }), 'good', 'end']);
    const { agent } = await around(nodes.retryWithFeedback(nodes.task(String), { check }), model);
    expect(await answerAll(await agent.start('q'), { approved: true })).toMatchObject({ output: 'end' });
    expect(texts(model.requests[3].messages)).toEqual([
      'Outer',
      rejected('bad'),
      'q',
      '',
      'refunded 1',
      'good',
      'good',
    ]);
  });
});
