import { trace } from '@opentelemetry/api';
import { NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { Agent, tool } from 'heddle';
import { openTelemetry } from 'heddle/otel';
import { mockModel } from 'heddle/testing';
import { boot } from '../support/boot';

export const spans = [];
const processor = {
  onStart: (span) => spans.push(span),
  onEnd() {},
  forceFlush: async () => {},
  shutdown: async () => {},
};
new NodeTracerProvider({ spanProcessors: [processor] }).register();
const tracer = trace.getTracer('test');

const features = [];
export const traced = (options) => features[features.push(openTelemetry(options)) - 1];
afterEach(() => {
  expect(spans.filter((span) => !span.ended).map(({ name }) => name)).toEqual([]);
  for (const feature of features) expect(feature.runs.size).toBe(0);
  spans.length = 0;
  features.length = 0;
});

export const parentOf = (span) => spans.find((other) => other.spanContext().spanId === span.parentSpanContext?.spanId);
export const named = (name) => spans.find((span) => span.name === name);
export const pathOf = (span) => (span ? [...pathOf(parentOf(span)), span.name] : []);
/** The spans as an outline, without those of strategies. */
export const outline = (parent, indent = '') =>
  spans
    .filter((span) => parentOf(span) === parent)
    .flatMap((span) =>
      span.name.startsWith('strategy') ? outline(span, indent) : [indent + span.name, ...outline(span, `${indent}  `)],
    );
export const mark = (name) => tracer.startSpan(name).end();
export const inSpan = (name, body) => tracer.startActiveSpan(name, (span) => body().finally(() => span.end()));
export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const find = tool({ name: 'find', execute: ({ id }) => pause(1).then(() => (mark('query'), `Order ${id} shipped`)) });
export const pay = tool({ name: 'pay', approval: true, execute: () => 'Paid' });
const broken = tool({
  name: 'broken',
  execute: (_, ctx) => Promise.reject(new TypeError(`Card 4111 with ${ctx.secrets.key}`)),
});

@Agent({ tools: [find, pay, broken], temperature: 0.2 })
export class Support {}

export async function start(agents, script, { content, store, providers } = {}) {
  const model = mockModel(script, { id: 'm1' });
  return (await boot({ agents, providers }, { model, store, features: [traced({ content })] })).agent(agents[0]);
}
