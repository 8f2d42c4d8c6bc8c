import {
  Action,
  Agent,
  chat,
  Edge,
  FINISH,
  Goal,
  llmPlanner,
  Node,
  nodes,
  onText,
  reAct,
  RunContext,
  Strategy,
  textOf,
  tool,
} from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, collect, gate } from '../support/boot';

const agentOn = (strategy, options = {}) => {
  @Agent({ strategy, ...options })
  class Worker {}
  return Worker;
};

/** Plans one step if asked to, calls both tools beside some text once it may, and then answers. */
function worker() {
  let called = false;
  return mockModel(({ output, toolChoice, tools }) => {
    if (output) return { json: { goal: 'Work', steps: ['Work'] } };
    if (called || toolChoice === 'none' || !tools?.some(({ name }) => name === 'first')) return 'All done';
    called = true;
    return { text: 'One moment', toolCalls: [{ name: 'first' }, { name: 'second' }] };
  });
}

describe.each([
  ['the basic loop', undefined],
  ['reAct', reAct()],
  ['chat', chat()],
  ['llmPlanner', llmPlanner()],
])('%s', (_name, strategy) => {
  test.each([
    [false, ['first', 'second']],
    [true, ['second', 'first']],
  ])('runs the calls that come with text, with parallelTools: %s', async (parallelTools, order) => {
    const ended = [];
    const second = gate();
    const tools = [
      tool({ name: 'first', execute: async () => void (parallelTools && (await second.opened), ended.push('first')) }),
      tool({ name: 'second', execute: () => void (ended.push('second'), second.open()) }),
    ];
    const Worker = agentOn(strategy, { tools, parallelTools });
    const app = await boot({ agents: [Worker] }, { model: worker() });
    expect(await app.agent(Worker).run('Go')).toBe('All done');
    expect(ended).toEqual(order);
  });
});

@Agent()
class Functional {
  @Strategy() async go(input: string, ctx: RunContext) {
    return (await ctx.requestLLM(input)).text;
  }
}

@Agent()
class Graph {
  @Node({ start: true }) @Edge(FINISH, onText()) ask = nodes.requestLLM();
}

class Task {
  answer = '';
}

@Agent({ state: Task })
class Goap {
  @Action({ belief: { answer: 'some' } }) async ask(_task: Task, ctx: RunContext) {
    return { answer: (await ctx.requestLLM('Go')).text };
  }
  @Goal({ condition: ({ answer }) => answer !== '' }) done({ answer }: Task) {
    return answer;
  }
}

test.each([
  ['basic', agentOn(undefined)],
  ['reAct', agentOn(reAct())],
  ['llmPlanner', agentOn(llmPlanner())],
  ['functional', Functional],
  ['graph', Graph],
  ['GOAP', Goap],
])('a %s agent streams its answer, which enters the conversation', async (_kind, type) => {
  const app = await boot({ agents: [type] }, { model: worker() });
  const events = await collect(app.agent(type).stream('Go', { sessionId: 's' }));
  expect(events.filter((event) => event.type === 'textDelta').map(({ text }) => text)).toEqual(['All', ' done']);
  expect(textOf((await app.conversation('s')).at(-1))).toBe('All done');
});
