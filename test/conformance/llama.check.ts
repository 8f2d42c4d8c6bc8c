import { IsBoolean, IsIn } from 'class-validator';
import {
  Agent,
  anthropic,
  Heddle,
  Injectable,
  LLMDescription,
  Module,
  openai,
  openaiCompatible,
  RunContext,
  Strategy,
  Tool,
  userMessage,
} from 'heddle';
import { callsOf, request, resultsFor, said, turnOf } from '../providers/fixtures';

// The server's model may have random weights, so only what a grammar enforces is asserted.
const url = process.env.HEDDLE_LLAMA_URL;
const options = { baseUrl: `${url?.replace(/(\/v1)?\/?$/, '')}/v1`, apiKey: 'none' };
const schema = {
  type: 'object',
  properties: { on: { type: 'boolean' } },
  required: ['on'],
  additionalProperties: false,
};
const tools = [{ name: 'lamp', description: 'Switch the lamp', parameters: schema }];

class Switch {
  @IsBoolean() on!: boolean;
}

class Colour {
  @IsIn(['red', 'green']) name!: string;
}

@Injectable()
class Lamp {
  readonly switched: Switch[] = [];

  @Tool()
  @LLMDescription('Switch the lamp')
  lamp(setting: Switch) {
    this.switched.push(setting);
    return 'done';
  }
}

@Agent({ tools: [Lamp], maxTokens: 400, temperature: 0 })
class Butler {
  @Strategy()
  async serve(order: string, ctx: RunContext) {
    const reply = await ctx.requestLLM(order, { toolChoice: 'required' });
    const results = await ctx.executeTools(reply.toolCalls);
    return (await ctx.sendToolResults(results, { toolChoice: 'none', maxTokens: 16 })).text;
  }
}

@Agent({ output: Colour, maxTokens: 400, temperature: 0 })
class Painter {}

@Module({ providers: [Lamp], agents: [Butler, Painter] })
class House {}

(url ? describe : describe.skip).each([
  ['Chat Completions', openaiCompatible('tiny', options)],
  ['Responses', openai('tiny', options)],
  ['Messages', anthropic('tiny', options)],
])('llama.cpp at HEDDLE_LLAMA_URL, on %s', (_, model) => {
  test('streams the text that it returns', async () => {
    const deltas = [];
    const response = await model.generate(
      request({ maxTokens: 40, temperature: 0, onDelta: (delta) => deltas.push(delta.text) }),
    );
    expect(said(response)).not.toBe('');
    expect(deltas.join('')).toBe(said(response));
    expect(response.usage.inputTokens).toBeGreaterThan(0);
  });

  test.each([false, true])('calls a tool and takes its result (streaming: %s)', async (streaming) => {
    const first = request({
      tools,
      toolChoice: 'required',
      maxTokens: 400,
      temperature: 0,
      onDelta: streaming ? () => {} : undefined,
    });
    const response = await model.generate(first);
    const whole = callsOf(response).filter((call) => !call.invalid);
    expect(whole.length).toBeGreaterThan(0);
    for (const call of whole) expect(call).toMatchObject({ name: 'lamp', args: { on: expect.any(Boolean) } });

    const messages = [...first.messages, turnOf(response), resultsFor(response)];
    expect(callsOf(await model.generate({ ...first, messages, toolChoice: 'none', maxTokens: 16 }))).toEqual([]);
  });

  test('reports an overflow', async () => {
    const flood = request({ messages: [userMessage('word '.repeat(60_000))], maxTokens: 16 });
    await expect(model.generate(flood)).rejects.toMatchObject({ reason: 'contextOverflow' });
  });

  test('runs an agent with a tool, and one with structured output', async () => {
    const app = await Heddle.create(House, { model });
    try {
      await app.agent(Butler).run('Lights, please');
      expect(app.get(Lamp).switched[0]).toBeInstanceOf(Switch);
      expect(await app.agent(Painter).run('Pick a colour')).toBeInstanceOf(Colour);
    } finally {
      await app.close();
    }
  });
});
