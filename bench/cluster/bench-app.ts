import { setTimeout } from 'node:timers/promises';
import { Agent, Injectable, LLMDescription, Module, Tool } from 'heddle';
import { mockModel } from 'heddle/testing';

export const MODEL_MS = 200;
export const CONCURRENCY = 8;

@Injectable()
class Notes {
  @Tool()
  @LLMDescription('Give a kilobyte')
  fetch() {
    return 'k'.repeat(1000);
  }
}

/** Its input is the number of tool steps to take, or `clock` to be told when its first request was made. */
@Agent({ tools: [Notes], maxIterations: 10_000 })
export class Reader {}

@Module({ providers: [Notes], agents: [Reader] })
export class BenchModule {}

export function preciseNow(): number {
  return performance.timeOrigin + performance.now();
}

export function benchModel(delayMs: number) {
  return mockModel(
    async ({ messages, lastText }) => {
      if (lastText === 'clock') return String(preciseNow());
      await setTimeout(delayMs);
      const [first] = messages[0].parts;
      const steps = first.type === 'text' ? Number(first.text) : 0;
      return messages.length < 2 * steps ? { toolCalls: [{ name: 'fetch' }] } : 'done';
    },
    { record: false },
  );
}
