import { IsString } from 'class-validator';
import {
  Agent,
  AgentOf,
  AgentRef,
  assistantMessage,
  InjectAgent,
  Injectable,
  LLMDescription,
  MaxIterationsError,
  memoryStore,
  RunCancelledError,
  RunContext,
  RunNotFoundError,
  SessionOwnerError,
  Strategy,
  textOf,
  Tool,
  ToolChoiceError,
  userMessage,
} from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, calling, forever, gate } from '../support/boot';

@Agent({ systemPrompt: 'Be brief.' })
class Plain {
  @Tool() ping() {
    return 'pong';
  }
}

const echo = () => mockModel(({ lastText }) => `re: ${lastText}`);
const agentOf = async (type, model, options = {}) =>
  (await boot({ agents: [type] }, { model, ...options })).agent(type);

describe('a basic agent', () => {
  test('sends its prompt and parameters', async () => {
    @Agent({
      systemPrompt: (ctx) => `Serve ${ctx.user}.`,
      prompt: [userMessage('1+1'), assistantMessage('2')],
      temperature: 0.2,
      maxTokens: 9,
    })
    class Tuned {}
    const model = echo();
    await (await agentOf(Tuned, model)).run('2+2', { user: 'ada' });
    expect(model.requests[0]).toMatchObject({ temperature: 0.2, maxTokens: 9 });
    expect(model.requests[0].messages.map(textOf)).toEqual(['Serve ada.', '1+1', '2', '2+2']);
  });

  test('runs a call that comes with text, and finishes only on a reply without calls', async () => {
    const model = mockModel([calling('ping'), { text: 'Once more', ...calling('ping') }, 'Done']);
    expect(await (await agentOf(Plain, model)).run('go')).toBe('Done');
    expect(model.requests[2].lastText).toBe('pong');
  });

  test('answers each run afresh, also when runs overlap', async () => {
    const agent = await agentOf(Plain, echo());
    expect(await agent.run('A')).toBe('re: A');
    expect(await Promise.all(['B', 'C'].map((input) => agent.run(input, { sessionId: input })))).toEqual([
      're: B',
      're: C',
    ]);
  });

  test('stops before the request that would pass maxIterations', async () => {
    @Agent({ maxIterations: 3 })
    class Looping extends Plain {}
    const model = mockModel(() => calling('missing'));
    await expect((await agentOf(Looping, model)).run('go')).rejects.toThrow(MaxIterationsError);
    expect(model.requests).toHaveLength(3);
  });

  test('takes and returns validated instances', async () => {
    class Note {
      @IsString() text!: string;
    }
    @Agent({ input: Note, output: Note })
    class Typed extends AgentOf<Note, Note> {}
    const model = mockModel([{ json: { text: 5 } }, { json: { text: 'ok' } }]);
    const agent = await agentOf(Typed, model);
    await expect(agent.run({ text: 1 })).rejects.toThrow(/input for Typed is invalid:\ntext/);
    expect(await agent.run({ text: 'hi' })).toStrictEqual(Object.assign(new Note(), { text: 'ok' }));
    expect(model.requests.map(({ lastText }) => lastText)).toEqual([
      '{"text":"hi"}',
      expect.stringContaining('isString'),
    ]);
  });

  test('fails on a reply that ran out of tokens before any text', async () => {
    await expect((await agentOf(Plain, mockModel([{ finishReason: 'length' }]))).run('go')).rejects.toThrow(
      /Raise maxTokens/,
    );
  });

  test('is found by its id, and may use a model of its own', async () => {
    @Agent({ id: 'special', model: mockModel(['Mine']) })
    class Special {}
    const app = await boot({ agents: [Special, Plain] }, { model: echo() });
    expect([await app.agent('special').run('x'), await app.agent(Plain).run('x')]).toEqual(['Mine', 're: x']);
    expect(() => app.agent('Special')).toThrow(/Its agents are: special, Plain/);
  });
});

describe('a functional agent', () => {
  const functional = (body, options = {}) => {
    @Agent(options)
    class Custom extends Plain {
      @Strategy() go(input: string, ctx: RunContext) {
        return body(ctx, input);
      }
    }
    return Custom;
  };

  test('is bounded too', async () => {
    const type = functional(
      async (ctx) => {
        for (;;) await ctx.requestLLM('again');
      },
      { maxIterations: 4 },
    );
    await expect((await agentOf(type, echo())).run('go')).rejects.toThrow(/within 4 model requests/);
  });

  test('never sends a call without its result, and may rewrite a result', async () => {
    const type = functional(async (ctx) => {
      const { toolCalls } = await ctx.requestLLM('go');
      const [result] = await ctx.executeTools(toolCalls.slice(0, 1));
      await ctx.sendToolResults([{ ...result, text: 'redacted' }]);
      return ctx.history.messages.length;
    });
    const model = mockModel([{ toolCalls: [{ name: 'ping' }, { name: 'ping' }] }, 'Done']);
    expect(await (await agentOf(type, model)).run('go')).toBe(5);
    expect(model.requests[1].lastText).toBe('redacted\nThis call was not run.');
  });

  test('has a forced tool choice asked again, a bounded number of times', async () => {
    const type = functional(async (ctx) => (await ctx.requestLLM('go', { toolChoice: 'required' })).toolCalls[0].name);
    expect(await (await agentOf(type, mockModel(['No', calling('ping')]))).run('go')).toBe('ping');
    const stubborn = mockModel(() => 'No');
    await expect((await agentOf(type, stubborn)).run('go')).rejects.toThrow(ToolChoiceError);
    expect(stubborn.requests).toHaveLength(3);
  });

  test('gets several choices even from a model that gives one', async () => {
    const type = functional(
      async (ctx) => {
        const { text, alternatives } = await ctx.requestLLM('go');
        return [text, ...alternatives.map((choice) => choice.text)].join();
      },
      { numberOfChoices: 3 },
    );
    expect(await (await agentOf(type, mockModel(['a', 'b', 'c']))).run('go')).toBe('a,b,c');
  });

  test('runs branches on forks, keeping all storage writes or one whole branch', async () => {
    const branch = (name) => async (ctx) => {
      ctx.storage.set(name, true);
      return (await ctx.requestLLM(name)).text;
    };
    const type = functional(async (ctx) => {
      const texts = await ctx.parallel([branch('a'), branch('b')]);
      await ctx.parallel([branch('c'), branch('d')], { keep: () => 1 });
      return {
        texts,
        stored: [...'abcd'].filter((key) => ctx.storage.get(key)),
        history: ctx.history.messages.map(textOf),
      };
    });
    expect(await (await agentOf(type, echo())).run('go')).toEqual({
      texts: ['re: a', 're: b'],
      stored: ['a', 'b', 'd'],
      history: ['Be brief.', 'd', 're: d'],
    });
  });

  test('cannot use a ctx whose step has ended', async () => {
    const type = functional(async (ctx) => {
      let kept;
      await ctx.step('leak', (inner) => void (kept = inner));
      return kept.requestLLM('late');
    });
    await expect((await agentOf(type, echo())).run('go')).rejects.toThrow(/step that has ended/);
  });
});

describe('agents together', () => {
  test('an agent in "tools" works on a history of its own, and its failure is a result', async () => {
    @LLMDescription('Knows facts')
    @Agent({ systemPrompt: 'Expert.' })
    class Expert {}
    @Agent({ tools: [Expert] })
    class Boss {}
    const ask = calling('Expert', { input: 'Why?' });
    const model = mockModel([ask, 'Because', ask, new Error('down'), 'Done']);
    expect(await (await boot({ agents: [Boss, Expert] }, { model })).agent(Boss).run('go')).toBe('Done');
    expect(model.requests[0].tools).toMatchObject([{ name: 'Expert', description: 'Knows facts' }]);
    expect(model.requests[1].messages.map(textOf)).toEqual(['Expert.', 'Why?']);
    expect([2, 4].map((index) => model.requests[index].lastText)).toEqual(['Because', 'Expert failed: down']);
  });

  test('a service can inject an agent, and use it while the app starts', async () => {
    @Injectable()
    class Warmup {
      greeting;
      constructor(@InjectAgent(Plain) readonly plain: AgentRef) {}
      async onModuleInit() {
        this.greeting = await this.plain.run('hi');
      }
    }
    expect((await boot({ providers: [Warmup], agents: [Plain] }, { model: echo() })).get(Warmup).greeting).toBe(
      're: hi',
    );
  });

  test('an abort reaches a tool inside a sub-agent, and nothing new starts', async () => {
    const [working, aborted] = [gate(), gate()];
    @Agent()
    class Inner {
      @Tool() work(ctx: RunContext) {
        working.open();
        return new Promise((resolve) => ctx.signal.addEventListener('abort', () => resolve(aborted.open())));
      }
    }
    @Agent({ tools: [Inner] })
    class Outer {}
    const model = mockModel([calling('Inner', { input: 'go' }), calling('work'), 'never', 'never']);
    const controller = new AbortController();
    const running = (await boot({ agents: [Outer, Inner] }, { model }))
      .agent(Outer)
      .run('go', { signal: controller.signal });
    await working.opened;
    controller.abort();
    await expect(running).rejects.toThrow(RunCancelledError);
    await aborted.opened;
    await new Promise(setImmediate);
    expect(model.requests).toHaveLength(2);
  });
});

describe('a run', () => {
  test('reports its status, and cancel() reaches the model call', async () => {
    const asked = gate();
    const run = await (
      await agentOf(
        Plain,
        mockModel(({ signal }) => (asked.open(signal), forever())),
      )
    ).start('go');
    const signal = await asked.opened;
    expect([await run.status(), await run.isRunning(), await run.isFinished()]).toEqual(['running', true, false]);
    await run.cancel();
    expect([await run.outcome(), await run.status(), signal.aborted]).toEqual([
      { status: 'cancelled' },
      'cancelled',
      true,
    ]);
  });

  test('with a signal that is aborted already never starts', async () => {
    const model = echo();
    await expect((await agentOf(Plain, model)).run('go', { signal: AbortSignal.abort() })).rejects.toThrow(
      RunCancelledError,
    );
    expect(model.requests).toEqual([]);
  });

  test('that never waits for I/O still obeys a timer', async () => {
    @Agent({ maxIterations: Infinity })
    class Busy extends Plain {}
    const agent = await agentOf(
      Busy,
      mockModel(() => calling('ping'), { record: false }),
    );
    await expect(agent.run('go', { signal: AbortSignal.timeout(20) })).rejects.toThrow(RunCancelledError);
  });

  test('under way finishes before close() resolves, and later ones are refused', async () => {
    const app = await boot(
      { agents: [Plain] },
      { model: mockModel(() => new Promise((resolve) => setTimeout(resolve, 20, 'Late'))) },
    );
    const run = await app.agent(Plain).start('go');
    const closing = app.close();
    await expect(app.agent(Plain).run('go')).rejects.toMatchObject({ code: 'CLOSED' });
    await closing;
    expect(await run.outcome()).toEqual({ status: 'finished', output: 'Late' });
  });
});

describe('a session', () => {
  test('carries the conversation, one run at a time and in order', async () => {
    const model = mockModel([calling('ping'), 'One', 'Two']);
    const agent = await agentOf(Plain, model);
    await Promise.all(['first', 'second'].map((input) => agent.run(input, { sessionId: 's' })));
    expect(model.requests[2].messages.map(textOf)).toEqual(['Be brief.', 'first', '', 'pong', 'One', 'second']);
  });

  test('leaves a failed run out, and goes on', async () => {
    const model = mockModel([new Error('down'), 'Fine']);
    const agent = await agentOf(Plain, model);
    await expect(agent.run('first', { sessionId: 's' })).rejects.toThrow('down');
    await agent.run('second', { sessionId: 's' });
    expect(model.requests[1].messages.map(textOf)).toEqual(['Be brief.', 'second']);
  });

  test.each([['bob'], [undefined]])("of ada's is closed to the user %p", async (user) => {
    const agent = await agentOf(Plain, echo());
    await agent.run('mine', { sessionId: 's', user: 'ada' });
    await expect(agent.run('yours', { sessionId: 's', user })).rejects.toThrow(SessionOwnerError);
  });

  test('can be listed and deleted', async () => {
    const model = echo();
    const app = await boot({ agents: [Plain] }, { model });
    await app.agent(Plain).run('first', { sessionId: 's', user: 'ada' });
    const [{ id }] = await app.listRuns({ user: 'ada', status: 'finished' });
    await app.deleteSession('s');
    await expect(app.findRun(id)).rejects.toThrow(RunNotFoundError);
    await app.agent(Plain).run('second', { sessionId: 's' });
    expect(model.requests[1].messages).toHaveLength(2);
  });

  test('in memory outlives a flood of single runs, which are bounded', async () => {
    const model = echo();
    const app = await boot({ agents: [Plain] }, { model, store: memoryStore({ maxRuns: 3 }) });
    await app.agent(Plain).run('first', { sessionId: 's' });
    for (let index = 0; index < 10; index++) await app.agent(Plain).run('single');
    await app.agent(Plain).run('second', { sessionId: 's' });
    expect([(await app.listRuns()).length, model.requests.at(-1).messages.length]).toEqual([5, 4]);
  });
});
