import { Agent, AgentOf, type EventOf, type HeddleApp, On, RunContext, Strategy, Tool, tool } from 'heddle';
import { z } from 'zod';

class Refund {
  cents!: number;
}

export class Tools {
  @Tool({ approval: (args, ctx) => args.cents > 100 && ctx.user !== 'admin' })
  dto(request: Refund, _ctx: RunContext) {
    return request;
  }

  @Tool({ approval: (args: { cents: number }) => args.cents > 100 })
  positional(id: string, cents: number) {
    return id + cents;
  }

  @Tool({ schema: z.object({ to: z.string() }), approval: ({ to }) => to.endsWith('.com') })
  described(args: { to: string }) {
    return args;
  }

  // @ts-expect-error no such field
  @Tool({ approval: (args) => args.euros > 100 })
  misspelt(request: Refund) {
    return request;
  }

  @Tool()
  protected hidden() {}

  @On('toolCallStarting')
  right(event: EventOf<'toolCallStarting'>) {
    return event.toolName;
  }

  // @ts-expect-error the handler takes another event
  @On('toolCallStarting')
  wrong(event: EventOf<'textDelta'>) {
    return event.text;
  }
}

export const made = tool({ name: 'add', schema: z.object({ a: z.number() }), execute: ({ a }) => a + 1 });

@Agent()
class Plain {}

@Agent()
class Typed extends AgentOf<number, Refund> {
  @Strategy()
  async go(cents: number, ctx: RunContext) {
    const [text, size]: [string, number] = await ctx.parallel([
      (branch) => branch.ask('Why?'),
      (branch) => branch.ask('Size?', Number),
    ]);
    const echoed: string = await ctx.runAgent(Plain, text);
    return ctx.requestStructured(`${cents} ${echoed} ${size}`, Refund);
  }
}

export async function run(app: HeddleApp): Promise<[string, Refund, string]> {
  // @ts-expect-error Typed takes a number
  await app.agent(Typed).run('five');
  // @ts-expect-error an agent takes a string by default
  await app.agent(Plain).run(5);
  return [await app.agent(Plain).run('hi'), await app.agent(Typed).run(5), await app.agent('Plain').run('hi')];
}

export async function approveFirst(app: HeddleApp): Promise<string | undefined> {
  const started = await app.agent(Plain).start('hi');
  const outcome = await started.outcome();
  await started.answer(outcome.pending[0].id, { approved: true });
  return outcome.output ?? outcome.error?.message;
}
