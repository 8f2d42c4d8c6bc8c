import fc from 'fast-check';
import { Agent, Heddle, Module, RunContext, Strategy, textOf, tool } from 'heddle';
import { crashTest, mockModel } from 'heddle/testing';
import { setImmediate as nextTurn } from 'node:timers/promises';

const chains = fc.array(
  fc.array(fc.constantFrom('step', 'model', 'tool', 'branch', 'ask'), { minLength: 1, maxLength: 3 }),
  {
    minLength: 2,
    maxLength: 3,
  },
);

test('chains under Promise.all each get their own results after a crash, whatever the timing', async () => {
  const property = fc.asyncProperty(chains, fc.infiniteStream(fc.nat(6)), async (plan, delays) => {
    const later = async (value) => {
      for (let turns = delays.next().value; turns > 0; turns--) await nextTurn();
      return value;
    };
    // The steps of all chains share their names, so only their order tells them apart.
    const operations = {
      step: (ctx, value) => ctx.step('same', () => later(`${value}s`), { idempotent: true }),
      model: async (ctx, value) => (await ctx.requestLLM(value, { history: 'none' })).text,
      tool: async (ctx, value) => (await ctx.executeTools([{ id: 'same', name: 'echo', args: { value } }]))[0].text,
      branch: async (ctx, value) => (await ctx.parallel([(inner) => operations.step(inner, value)]))[0],
      ask: (ctx, value) => ctx.ask(value),
    };
    @Agent({ tools: [tool({ name: 'echo', idempotent: true, execute: ({ value }) => later(`${value}t`) })] })
    class Racer {
      @Strategy({ idempotent: true })
      race(_, ctx: RunContext) {
        return Promise.all(
          plan.map(async (chain, index) => {
            let value = String(index);
            for (const name of chain) value = await operations[name](ctx, value);
            return value;
          }),
        );
      }
    }
    @Module({ agents: [Racer] })
    class AppModule {}
    const model = mockModel(({ messages }) => later(`${textOf(messages[0])}m`), { record: false });
    const create = (options) => Heddle.create(AppModule, { ...options, model });

    const report = await crashTest(() => ({
      create,
      agent: Racer,
      input: '',
      answer: ({ question }) => `${question}a`,
    }));
    const letters = { step: 's', model: 'm', tool: 't', branch: 's', ask: 'a' };
    expect(report.output).toEqual(plan.map((chain, index) => index + chain.map((name) => letters[name]).join('')));
  });
  await fc.assert(property, { seed: 5, numRuns: Number(process.env.HEDDLE_RUNS ?? 12), endOnFailure: true });
});
