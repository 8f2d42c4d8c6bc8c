import {
  Action,
  Agent,
  Edge,
  FINISH,
  Goal,
  Injectable,
  InterruptedError,
  Module,
  Node,
  RunContext,
  Strategy,
  textOf,
  Tool,
} from 'heddle';
import { mockModel } from 'heddle/testing';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

// Each run has three effects, and its output has a letter for each: "d" for done and "u" for unknown.

/** Not idempotent, and slow on both sides of its effect so that kills land there. */
async function effect(job: string, n: number) {
  if (process.env.CRASH_WORKER) process.send('working');
  await sleep(Math.random() * 6);
  appendFileSync(`${process.env.CRASH_FOLDER}/effects`, `${job}:${n}\n`);
  await sleep(Math.random() * 6);
  return 'd';
}

@Injectable()
class Payments {
  @Tool({ approval: ({ n }) => n === 1 })
  pay(job: string, n: number) {
    return effect(job, n);
  }
}

@Agent({ tools: [Payments] })
class Basic {}

@Agent()
class Functional {
  @Strategy({ idempotent: true })
  async run(job: string, ctx: RunContext) {
    const pay = (n) =>
      ctx
        .step('pay', () => effect(job, n))
        .catch((error) => (error instanceof InterruptedError ? 'u' : Promise.reject(error)));
    const first = await pay(0);
    await ctx.ask('Go on?');
    return first + (await Promise.all([pay(1), pay(2)])).join('');
  }
}

@Agent()
class Graph {
  @Node({ start: true, idempotent: true })
  @Edge('pay')
  begin(job: string, ctx: RunContext) {
    ctx.storage.set('job', job);
    return '';
  }

  @Node()
  @Edge('note')
  @Edge('note', { catch: InterruptedError, map: () => 'u' })
  pay(_: string, ctx: RunContext) {
    return effect(ctx.storage.get('job'), (ctx.storage.get<string>('marks') ?? '').length);
  }

  @Node({ idempotent: true })
  @Edge(FINISH, { when: (marks) => marks.length === 3 })
  @Edge('pay')
  note(mark: string, ctx: RunContext) {
    const marks = (ctx.storage.get('marks') ?? '') + mark;
    ctx.storage.set('marks', marks);
    return marks;
  }
}

class Till {
  paid = 0;
  constructor(readonly job: string) {}
}

@Agent({ state: Till })
class Planner {
  @Action({ precondition: (till) => till.paid < 3, belief: (till) => ({ paid: till.paid + 1 }) })
  async pay(till: Till) {
    await effect(till.job, till.paid);
  }

  @Goal({ condition: { paid: 3 } })
  done() {
    return 'ddd';
  }
}

export const KINDS = [Basic, Functional, Graph, Planner];

@Module({ providers: [Payments], agents: KINDS })
export class AppModule {}

export const model = mockModel(
  async ({ messages }) => {
    await sleep(Math.random() * 3);
    const marks = messages
      .filter(({ role }) => role === 'tool')
      .map((message) => (textOf(message) === 'd' ? 'd' : 'u'));
    if (marks.length === 3) return marks.join('');
    return { toolCalls: [{ name: 'pay', args: { job: textOf(messages[0]), n: marks.length } }] };
  },
  { record: false },
);
