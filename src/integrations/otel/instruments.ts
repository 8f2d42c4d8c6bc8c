import type { Histogram, Meter } from '@opentelemetry/api';

const SECONDS = Array.from({ length: 17 }, (_, index) => 0.01 * 2 ** index);
const TOKENS = Array.from({ length: 14 }, (_, index) => 4 ** index);

export type Instruments = Record<'tokens' | 'model' | 'agent' | 'tool' | 'node', Histogram>;

export function instrumentsOf(meter: Meter): Instruments {
  const histogram = (name: string, description: string, unit = 's', buckets = SECONDS): Histogram =>
    meter.createHistogram(name, { description, unit, advice: { explicitBucketBoundaries: buckets } });
  return {
    tokens: histogram('gen_ai.client.token.usage', 'Tokens used by a model request', '{token}', TOKENS),
    model: histogram('gen_ai.client.operation.duration', 'Duration of a model request', 's', SECONDS.slice(0, 14)),
    agent: histogram('gen_ai.invoke_agent.duration', 'Time until an agent ended or waited for a person'),
    tool: histogram('gen_ai.execute_tool.duration', 'Duration of a tool call'),
    node: histogram('heddle.node.duration', 'Duration of a graph node'),
  };
}
