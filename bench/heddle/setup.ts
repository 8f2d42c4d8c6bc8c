import { Heddle, type HeddleOptions, type Model, Module, type ModuleMetadata, openaiCompatible, textOf } from 'heddle';
import { reply } from '../script.cjs';

/** What the harness gives a workload. Each row sets the fields that its workload reads. */
export interface Params {
  readonly size: number;
  readonly steps: number;
  /** The provider on loopback, for a row that goes over HTTP. */
  readonly url?: string;
  /** Empty, and removed afterwards. */
  readonly folder: string;
}

/** Collects garbage, and gives the bytes still in use. */
export type HeapUsed = () => Promise<number>;

const usage = { inputTokens: 10, outputTokens: 5 };

const inProcess: Model = {
  provider: 'bench',
  id: 'bench',
  async generate({ messages }) {
    const last = messages.at(-1)!;
    const [part] = last.parts;
    const answer = reply(part.type === 'toolResult' ? part.text : textOf(last));
    if (!answer.call) return { parts: [{ type: 'text', text: answer.text }], usage };
    const { id, name, json } = answer.call;
    return { parts: [{ type: 'toolCall', id, name, args: JSON.parse(json) }], usage };
  },
};

export function modelAt(url?: string): Model {
  return url ? openaiCompatible('bench', { baseUrl: url, apiKey: 'bench' }) : inProcess;
}

export function createApp(metadata: ModuleMetadata, options?: HeddleOptions) {
  @Module(metadata)
  class AppModule {}

  return Heddle.create(AppModule, { model: inProcess, ...options });
}

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);
