import { Agent, Clock, structuredLog, tool } from 'heddle';
import { FakeClock, mockModel, Test } from 'heddle/testing';
import { calling } from '../support/boot';

const clock = new FakeClock();
const find = tool({ name: 'find', execute: async () => (await clock.advance(40), 'shipped') });
const pay = tool({ name: 'pay', approval: true, execute: () => 'Paid' });
const broken = tool({
  name: 'broken',
  execute: (_, ctx) => Promise.reject(new TypeError(`Card 4111 with ${ctx.secrets.key}`)),
});

@Agent({ tools: [find, pay, broken] })
class Support {}

async function logOf(script, options) {
  const records = [];
  const feature = structuredLog({ write: (record) => records.push(record), ...options });
  await using app = await Test.createTestingModule({ agents: [Support] }, { features: [feature] })
    .overrideProvider(Clock)
    .useValue(clock)
    .overrideModel(mockModel(script))
    .compile();
  await (await app.agent(Support).start('question hunter22', { secrets: { key: 'hunter22' } })).outcome();
  expect(feature.starts.size).toBe(0);
  return records;
}

test('a run is logged with its tokens and durations', async () => {
  expect(await logOf([{ ...calling('find'), usage: { inputTokens: 7 } }, 'Shipped'])).toMatchObject([
    {
      level: 'info',
      event: 'agentStarting',
      agent: 'Support',
      step: '0',
      runId: expect.any(String),
      time: expect.stringMatching(/Z$/),
    },
    { event: 'llmCallCompleted', provider: 'mock', finishReason: 'toolCalls', usage: { inputTokens: 7 } },
    { event: 'toolCallCompleted', toolName: 'find', durationMs: 40 },
    { event: 'llmCallCompleted', durationMs: 0 },
    { event: 'agentCompleted', durationMs: 40 },
  ]);
});

test('a failed run is an error, and a failed step a warning', async () => {
  expect(await logOf([calling('broken'), new RangeError('No')], { level: 'warn' })).toMatchObject([
    { level: 'warn', event: 'toolCallFailed', error: { type: 'TypeError' } },
    { level: 'warn', event: 'llmCallFailed' },
    { level: 'error', event: 'agentExecutionFailed', error: { type: 'RangeError' }, durationMs: 0 },
  ]);
});

test.each([
  [undefined, []],
  ['errors', ['4111']],
  [true, ['4111', 'question', 'argument', 'shipped', 'amount']],
])('with content %p the log holds %j, and never a secret', async (content, expected) => {
  const script = [
    calling('find', { id: 'argument hunter22' }),
    calling('broken'),
    calling('pay', { amount: 'hunter22' }),
  ];
  const records = await logOf(script, { content, level: 'debug' });
  const text = JSON.stringify(records);
  expect(
    ['hunter22', '4111', 'question', 'argument', 'shipped', 'amount'].filter((word) => text.includes(word)),
  ).toEqual(expected);
  expect(records.at(-1)).toMatchObject({ event: 'agentWaiting', pending: [{ kind: 'approval', toolName: 'pay' }] });
});

test('by default each record is one line of JSON on stderr', async () => {
  const write = jest.spyOn(process.stderr, 'write').mockImplementation(() => true);
  await logOf(['Two\nlines'], { write: undefined, content: true });
  const lines = write.mock.calls
    .map(([text]) => text)
    .join('')
    .trim()
    .split('\n');
  write.mockRestore();
  expect(lines.map((line) => JSON.parse(line).event)).toEqual(['agentStarting', 'llmCallCompleted', 'agentCompleted']);
});

test.each([{ content: 'false' }, { level: 'verbose' }])('%j is refused', (options) => {
  expect(() => structuredLog(options as never)).toThrow(/^structuredLog: /);
});
