import {
  Action,
  Agent,
  AgentRef,
  budget,
  Edge,
  FINISH,
  Goal,
  HeddleApp,
  Injectable,
  memoryStore,
  Node,
  nodes,
  onText,
  RunContext,
  Strategy,
  Subgraph,
  Tool,
} from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, problemsOf } from '../support/boot';

// What a newcomer writes, under a compiler that checks no types.

const model = mockModel();

/** An agent with these decorators on its method `go`. */
function agentWith(options, ...decorators) {
  @Agent(options)
  class Support {
    go() {}
  }
  for (const decorate of decorators) decorate(Support.prototype, 'go');
  return Support;
}

class Door {
  open = false;
}
const goal = Goal({ condition: {} });
const start = Node({ start: true });

test.each([
  [/@Tool has no option "needsApproval". Its options are: .*approval/, {}, [Tool({ needsApproval: true })]],
  [/@Tool has no option "description". Use @LLMDescription/, {}, [Tool({ description: 'Go' })]],
  [/@Tool was given "go", not an object/, {}, [Tool('go')]],
  [/it has @Tool twice/, {}, [Tool({ approval: true }), Tool()]],
  [/@Agent has no option "instructions"/, { instructions: 'Help' }, []],
  [/@Strategy has no option "timeoutMs"/, {}, [Strategy({ timeoutMs: 5 })]],
  [/@Node has no option "retries"/, {}, [Node({ start: true, retries: 2 }), Edge(FINISH)]],
  [/@Edge has no option "if"/, {}, [start, Edge(FINISH, { if: () => false })]],
  [/@Edge was given a function.*call the preset/, {}, [start, Edge(FINISH, onText)]],
  [
    /@Action has no option "preconditions"/,
    { state: Door },
    [goal, Action({ preconditions: {}, belief: { open: true } })],
  ],
  [/@Goal has no option "priority"/, { state: Door }, [Goal({ condition: {}, priority: 1 })]],
  [/"prompt" is not a list of messages. Put text in "systemPrompt"/, { prompt: 'Help' }, []],
  [/"prompt" is not a list of messages/, { prompt: [{ role: 'user', content: 'Hi' }] }, []],
  [/"systemPrompt" is not text/, { systemPrompt: ['Help', 'Be brief'] }, []],
  [/"tools" is not an array/, { tools: Door }, []],
  [/call it: budget\(\.\.\.\)/, { features: [budget] }, []],
])('an agent is refused with %s', async (message, options, decorators) => {
  const problems = await problemsOf({ agents: [agentWith(options, ...decorators)] }, { model });
  expect(problems).toEqual([expect.stringMatching(message)]);
});

test.each([
  [/has no option "storage"/, { storage: memoryStore() }],
  [/"store" is not a store/, { store: 'runs.db' }],
  [/"store" is not a store/, { store: memoryStore }],
  [/"features" is not an array/, { features: {} }],
])('an app is refused with %s', async (message, options) => {
  expect(await problemsOf({}, options)).toEqual([expect.stringMatching(message)]);
});

test('an AgentRef or a RunContext in a constructor is told how to get one', async () => {
  @Injectable()
  class Inbox {
    constructor(
      readonly support: AgentRef,
      readonly ctx: RunContext,
    ) {}
  }
  expect(await problemsOf({ providers: [Inbox] })).toEqual([
    expect.stringContaining('@InjectAgent(TheAgent)'),
    expect.stringContaining('Take it as a parameter'),
  ]);
});

test('a factory that runs an agent is told that it comes too early', async () => {
  const Support = agentWith({});
  const early = { provide: 'greeting', inject: [HeddleApp], useFactory: (app) => app.agent(Support).run('Hi') };
  expect(await problemsOf({ providers: [early], agents: [Support] }, { model })).toEqual([
    expect.stringContaining('before the app was assembled'),
  ]);
});

test('a tool is a method, and listTools gives tools', async () => {
  @Injectable()
  class Orders {
    @Tool() find = (id: string) => id;
    listTools() {
      return [{ name: 'report' }];
    }
  }
  expect(await problemsOf({ providers: [Orders], agents: [agentWith({ tools: [Orders] })] }, { model })).toEqual([
    expect.stringContaining('Write it as a method'),
    expect.stringContaining('Make each one with tool()'),
  ]);
});

test('nodes without @Node do not leave a basic agent, and a subgraph is no agent', async () => {
  @Agent()
  class Teacher {
    ask = nodes.requestLLM();
  }
  @Subgraph()
  class Draft {}
  expect(await problemsOf({ agents: [Teacher, Draft] }, { model })).toEqual([
    expect.stringContaining('@Node({ start: true })'),
    expect.stringContaining('A subgraph goes in "providers"'),
  ]);
});

test('a goal on a provider of actions is not ignored in silence', async () => {
  @Injectable()
  class Hands {
    @Action({ belief: { open: true } }) push() {}
    @Goal({ condition: { open: true } }) enter() {}
  }
  const agents = [agentWith({ state: Door, actions: [Hands] }, goal)];
  expect(await problemsOf({ providers: [Hands], agents })).toEqual([
    expect.stringMatching(/^Hands.enter.*Move it to Support/),
  ]);
});

test('a method that is given as a branch keeps its this', async () => {
  @Agent()
  class Search {
    source = 'web';
    look(topic: string) {
      return `${this.source}: ${topic}`;
    }
    @Node({ start: true }) @Edge(FINISH) all = nodes.parallel([this.look]);
  }
  expect(await (await boot({ agents: [Search] })).agent(Search).run('looms')).toEqual(['web: looms']);
});
