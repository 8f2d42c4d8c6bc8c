import { Agent, type Guardrail, GuardrailError, guardrails, handoff, moderation, moderationModel } from 'heddle';
import { Edge, FINISH, Node, type RunContext, selectChoice, Strategy, textOf, tool } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';
import { mockModel, Test } from 'heddle/testing';
import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import { z } from 'zod';
import { useServer } from '../providers/fixtures';
import { tempFile } from '../stores/temp-file';
import { boot, calling, collect } from '../support/boot';
import { json } from '../support/provider-server';

const server = useServer();
const noFire: Guardrail = (text) => (text.includes('ARSON') ? { block: 'no fire' } : undefined);
const guarded = guardrails({ output: [noFire] });
const streamed = (events) => events.flatMap((event) => (event.type === 'textDelta' ? [event.text] : [])).join('');
const pay = tool({ name: 'pay', approval: true, execute: () => 'paid' });

@Agent({ tools: [pay] })
class Plain {}

@Agent({ features: [guarded] })
class Talker {}

@Agent({ features: [guarded], output: z.object({ plan: z.string() }) })
class Planner {}

@Agent({ features: [guarded, handoff(() => [Plain])] })
class Triage {}

@Agent({ features: [guarded], tools: [Plain] })
class Boss {}

test('a blocked input reaches no model and stays out of the session', async () => {
  const model = mockModel(['Hello']);
  const app = await boot({ agents: [Plain] }, { model, features: [guardrails({ input: [noFire] })] });
  await expect(app.agent(Plain).run('ARSON', { sessionId: 's' })).rejects.toMatchObject({
    stage: 'input',
    reason: 'no fire',
  });
  await app.agent(Plain).run('Hi', { sessionId: 's' });
  expect(model.requests.map(({ messages }) => messages.map(textOf))).toEqual([['Hi']]);
});

test.each([
  ['text', Talker, ['Try ARSON today']],
  ['text beside a call', Talker, [{ text: 'ARSON', ...calling('none') }]],
  ['a structured answer', Planner, [calling('final_answer', { plan: 'ARSON' })]],
  ['the answer after a handoff', Triage, [calling('transfer_to_Plain'), 'ARSON']],
  ["a sub-agent's answer", Boss, [calling('Plain', { input: 'Go' }), 'ARSON', 'ARSON']],
])('blocked %s is in no stream, event, error or file', async (_, agent, script) => {
  const path = tempFile();
  const model = mockModel(script, { capabilities: { structuredOutput: false } });
  const metadata = { agents: [Plain, Talker, Planner, Triage, Boss] };
  const app = await Test.createTestingModule(metadata, { model, store: sqliteStore(path) }).compile();
  const error = await collect(app.agent(agent).stream('Go', { sessionId: 's' })).catch((thrown) => thrown);
  await app.close();
  expect(error).toBeInstanceOf(GuardrailError);
  const events = app.events.map((event) => ({ ...event, request: undefined }));
  expect(inspect([error, events], { depth: 20 }) + readFileSync(path, 'latin1')).not.toContain('ARSON');
});

test('a reply that passes is checked once and streamed whole, without reasoning that does not', async () => {
  const rule = jest.fn(noFire);
  const model = mockModel([{ reasoning: 'I must not say ARSON', text: 'Try weaving today' }]);
  const app = await boot({ agents: [Plain] }, { model, features: [guardrails({ output: [rule] })] });
  const events = await collect(app.agent(Plain).stream('Go', { sessionId: 's' }));
  expect(streamed(events)).toBe('Try weaving today');
  expect(JSON.stringify([events, await app.conversation('s')])).not.toContain('ARSON');
  expect(rule).toHaveBeenCalledTimes(2);
});

test('an output that code made is checked too', async () => {
  @Agent({ features: [guarded] })
  class Shouter {
    @Strategy() shout(input: string) {
      return input.toUpperCase();
    }
  }
  const app = await Test.createTestingModule({ agents: [Shouter] }).compile();
  await expect(app.agent(Shouter).run('arson')).rejects.toMatchObject({ stage: 'output' });
  expect(JSON.stringify(app.events)).not.toContain('ARSON');
});

test('a blocked call does not run, and the model is told why', async () => {
  const execute = jest.fn();
  @Agent({ tools: [tool({ name: 'burn', execute })] })
  class Burner {}
  const model = mockModel([calling('burn'), 'I may not.']);
  const features = [guardrails({ toolCall: [({ name }) => noFire(name === 'burn' ? 'ARSON' : '', undefined)] })];
  expect(await (await boot({ agents: [Burner] }, { model, features })).agent(Burner).run('Go')).toBe('I may not.');
  expect([execute.mock.calls, model.requests[1].lastText]).toEqual([
    [],
    expect.stringContaining('blocked the call: no fire'),
  ]);
});

test('a rule may ask a model, and is not asked again on resume', async () => {
  const judge = mockModel(() => 'fine');
  const rule = async (text: string, ctx: RunContext) =>
    void (await ctx.requestLLM(text, { model: judge, history: 'none' }));
  const features = [guardrails({ input: [rule], output: [rule] })];
  const app = await boot({ agents: [Plain] }, { model: mockModel([calling('pay'), 'Paid']), features });
  const { runId, pending } = await app
    .agent(Plain)
    .run('Pay')
    .catch((error) => error);
  const run = await app.findRun(runId);
  await run.answer(pending[0].id, { approved: true });
  expect(await run.outcome()).toEqual({ status: 'finished', output: 'Paid' });
  expect(judge.requests.map(({ lastText }) => lastText)).toEqual(['Pay', 'Paid']);
});

test.each([() => false, () => Promise.reject(new Error('Down'))])(
  'a rule that gives no verdict lets nothing pass',
  async (rule) => {
    const app = await boot(
      { agents: [Plain] },
      { model: mockModel(['Hi']), features: [guardrails({ output: [rule as never] })] },
    );
    await expect(app.agent(Plain).run('Go')).rejects.toThrow(/Return \{ block|Down/);
  },
);

test('moderation blocks what the provider flags', async () => {
  server.reply(json({ results: [{ flagged: true, categories: { violence: true, hate: false } }] }));
  const moderator = moderationModel('openai/omni-moderation-latest', { baseUrl: server.url('openai'), apiKey: 'test' });
  const app = await boot(
    { agents: [Plain] },
    { model: mockModel(), features: [guardrails({ input: [moderation(moderator)] })] },
  );
  await expect(app.agent(Plain).run('Grr')).rejects.toThrow('flagged as violence.');
});

describe('several choices', () => {
  @Agent({ numberOfChoices: 3 })
  class Poet {}
  const longest = selectChoice((choices) =>
    choices.map(({ text }) => text.length).indexOf(Math.max(...choices.map(({ text }) => text.length))),
  );

  test('only the chosen one is streamed and enters the history', async () => {
    server.reply({ text: 'a', alternatives: ['ccc', 'bb'] });
    const model = server.model('openai', 'gpt-4o', { api: 'chat' });
    const app = await boot({ agents: [Poet] }, { model, features: [longest] });
    expect(streamed(await collect(app.agent(Poet).stream('Go', { sessionId: 's' })))).toBe('ccc');
    expect((await app.conversation('s')).map(textOf)).toEqual(['Go', 'ccc']);
  });

  test.each([[[longest, guarded]], [[guarded, longest]]])(
    'a blocked one is dropped, in either order of features',
    async (features) => {
      const app = await boot({ agents: [Poet] }, { model: mockModel(['bb', 'ARSON', 'a']), features });
      const events = await collect(app.agent(Poet).stream('Go'));
      expect([streamed(events), JSON.stringify(events).includes('ARSON')]).toEqual(['bb', false]);
    },
  );

  test('an index out of range is an error', async () => {
    const app = await boot({ agents: [Poet] }, { model: mockModel(() => 'a'), features: [selectChoice(() => -1)] });
    await expect(app.agent(Poet).run('Go')).rejects.toThrow('gave -1. Give an index from 0 to 2');
  });
});

describe('blocked text that code made', () => {
  @Agent()
  class Pipeline {
    @Node({ start: true }) @Edge('pass') shout(input: string) {
      return input.toUpperCase();
    }
    @Node() @Edge(FINISH) pass(text: string) {
      return text;
    }
  }
  @Agent({ features: [guarded] })
  class GuardedPipeline extends Pipeline {}
  @Agent({ features: [handoff(() => [Pipeline]), guarded] })
  class HandoffFirst {}
  @Agent({ features: [guarded, handoff(() => [Pipeline])] })
  class GuardFirst {}

  test.each([GuardedPipeline, HandoffFirst, GuardFirst])('is in no event of %p, and fails the run', async (agent) => {
    const model = mockModel([calling('transfer_to_Pipeline')]);
    const app = await Test.createTestingModule({ agents: [Pipeline, agent] }, { model }).compile();
    await expect(collect(app.agent(agent).stream('arson'))).rejects.toMatchObject({ stage: 'output' });
    expect(app.eventsOf('nodeExecutionCompleted').map(({ node }) => node)).toEqual(['shout', 'pass']);
    expect(inspect(app.events, { depth: 20 })).not.toContain('ARSON');
  });
});
