import { metrics } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { calling } from '../support/boot';
import { named, spans, start, Support } from './support';

test.each([
  [undefined, []],
  ['errors', ['4111']],
  [true, ['4111', 'question', 'argument', 'shipped', 'farewell']],
])('with content %p the spans hold %j, and never a secret', async (content, expected) => {
  const script = [
    calling('find', { id: 'argument hunter22' }),
    calling('broken'),
    calling('made_up'),
    'farewell hunter22',
  ];
  await (await start([Support], script, { content })).run('question hunter22', { secrets: { key: 'hunter22' } });
  const text = JSON.stringify(
    spans.map(({ name, attributes, status, events }) => ({ name, attributes, status, events })),
  );
  expect(
    ['hunter22', '4111', 'question', 'argument', 'shipped', 'farewell'].filter((word) => text.includes(word)),
  ).toEqual(expected);
  expect(named('execute_tool broken').attributes['error.type']).toBe('TypeError');
  expect(named('execute_tool made_up').attributes['error.type']).toBe('invalid_call');
});

test("messages are in the conventions' format", async () => {
  await (await start([Support], ['Hello'], { content: true })).run('Hi');
  const { attributes } = named('chat m1');
  expect(JSON.parse(attributes['gen_ai.input.messages'])).toEqual([
    { role: 'user', parts: [{ type: 'text', content: 'Hi' }] },
  ]);
  expect(JSON.parse(attributes['gen_ai.output.messages'])).toEqual([
    { role: 'assistant', parts: [{ type: 'text', content: 'Hello' }], finish_reason: 'stop' },
  ]);
});

test('tokens and durations are measured once, even by an SDK that is registered late', async () => {
  const usage = { inputTokens: 10, outputTokens: 3 };
  const agent = await start(
    [Support],
    ['Before', { ...calling('pay'), usage }, calling('made_up'), { text: 'Paid', usage }],
  );
  await agent.run('Hi');
  const reader = new (class extends MetricReader {
    async onForceFlush() {}
    async onShutdown() {}
  })();
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  const run = await agent.start('Pay');
  await run.answer((await run.outcome()).pending[0].id, { approved: true });
  await run.outcome();

  const { resourceMetrics } = await reader.collect();
  const points = Object.fromEntries(
    resourceMetrics.scopeMetrics[0].metrics.map(({ descriptor, dataPoints }) => [descriptor.name, dataPoints]),
  );
  expect(points['gen_ai.client.token.usage']).toMatchObject([
    { attributes: { 'gen_ai.token.type': 'input' }, value: { sum: 20 } },
    { attributes: { 'gen_ai.token.type': 'output' }, value: { sum: 6 } },
  ]);
  expect(points['gen_ai.client.operation.duration']).toMatchObject([{ value: { count: 3 } }]);
  expect(points['gen_ai.execute_tool.duration']).toMatchObject([
    { attributes: { 'gen_ai.tool.name': 'pay' }, value: { count: 1 } },
  ]);
  expect(points['gen_ai.invoke_agent.duration']).toMatchObject([{ value: { count: 2 } }]);
});
