import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Agent, AskExpiredError, compression, RunContext, Strategy, textOf, userMessage } from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, gate } from '../support/boot';

async function agentOf(body) {
  @Agent()
  class Job {
    @Strategy({ idempotent: true }) go(input: string, ctx: RunContext) {
      return body(ctx, input);
    }
  }
  const model = mockModel(({ lastText }) => `re ${lastText}`);
  const app = await boot({ agents: [Job] }, { model });
  return { app, model, agent: app.agent(Job) };
}

/** Starts a run, and answers its one question. */
async function resumed(body) {
  const { agent, model } = await agentOf(body);
  const run = await agent.start('go');
  await run.answer((await run.outcome()).pending[0].id, 'yes');
  return { outcome: await run.outcome(), model };
}

test('a ctx call that is stopped before anyone awaits it does not end the process', async () => {
  const args = ['-r', './scripts/register.cjs', 'test/runtime/unawaited.ts'];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  expect(stdout).toBe('finished\ncancelled\n');
}, 60_000);

describe('a body that uses the ctx around it', () => {
  test('in a step has its requests, storage and messages after a pause', async () => {
    const { outcome, model } = await resumed(async (ctx) => {
      const { storage } = ctx;
      const draft = await ctx.step('draft', async () => {
        await sleep(1);
        storage.set('kept', 1);
        ctx.history.append(userMessage('note'));
        return ctx.step('inner', async () => (await ctx.requestLLM('a')).text);
      });
      await ctx.ask('Send?');
      return [draft, storage.get('kept'), ctx.history.messages.map(textOf)];
    });
    expect(outcome).toEqual({ status: 'finished', output: ['re a', 1, ['note', 'a', 're a']] });
    expect(model.requests).toHaveLength(1);
  });

  test('in a branch works on the fork, and is replayed', async () => {
    const { outcome, model } = await resumed(async (ctx) => {
      const replies = await ctx.parallel(['a', 'b'].map((text) => () => ctx.requestLLM(text)));
      return [...replies.map(({ text }) => text), await ctx.ask('Send?'), ctx.history.messages.length];
    });
    expect(outcome).toEqual({ status: 'finished', output: ['re a', 're b', 'yes', 0] });
    expect(model.requests).toHaveLength(2);
  });

  test('gets a different idempotencyKey in each step', async () => {
    const { agent } = await agentOf(async (ctx) => [
      await ctx.step('a', () => ctx.idempotencyKey),
      await ctx.step('b', () => ctx.idempotencyKey),
    ]);
    expect(new Set(await agent.run('go')).size).toBe(2);
  });
});

test('slow work between concurrent steps is no divergence', async () => {
  const { outcome } = await resumed(async (ctx) => {
    const first = gate();
    await Promise.all([
      sleep(1800).then(() => ctx.step('a', () => 1).then(first.open)),
      ctx.step('b', () => first.opened.then(() => 2)),
    ]);
    return ctx.ask('Send?');
  });
  expect(outcome).toEqual({ status: 'finished', output: 'yes' });
}, 20_000);

test('a timeout does not count the wait for a person while a sibling works', async () => {
  const { outcome } = await resumed(async (ctx) => {
    const asking = ctx.step('ask', (step) => step.ask('Send?'), { idempotent: true, timeoutMs: 200 });
    await ctx.step('slow', () => sleep(300));
    return asking;
  });
  expect(outcome).toEqual({ status: 'finished', output: 'yes' });
});

test('a question that expired while a sibling worked is not offered', async () => {
  const { agent } = await agentOf((ctx) =>
    Promise.all([ctx.ask('Send?', String, { timeoutMs: 5 }), ctx.step('slow', () => sleep(30))]),
  );
  await expect(agent.run('go')).rejects.toBeInstanceOf(AskExpiredError);
});

describe('retry()', () => {
  async function retriedBeside(sibling) {
    let broken = true;
    const { agent } = await agentOf(async (ctx) => {
      const flaky = async () => {
        await sleep(5);
        if (broken) throw new Error('down');
      };
      return (await Promise.all([sibling(ctx), ctx.step('flaky', flaky)]))[0];
    });
    const run = await agent.start('go');
    expect((await run.outcome()).status).toBe('failed');
    broken = false;
    await run.retry();
    return (await run.outcome()).output;
  }

  test('does not repeat a step that went on to finish after its sibling had failed', async () => {
    let charges = 0;
    expect(await retriedBeside((ctx) => ctx.step('charge', () => sleep(50, ++charges)))).toBe(1);
    expect(charges).toBe(1);
  });

  test('does not take the result of a step that gave up on its signal', async () => {
    const poll = (ctx) => ctx.step('poll', () => sleep(50, 'whole', { signal: ctx.signal }).catch(() => 'partial'));
    expect(await retriedBeside(poll)).toBe('whole');
  });

  test('of a run that compressed keeps the runs that its session had meanwhile', async () => {
    let broken = true;
    const { agent, app } = await agentOf(async (ctx, input) => {
      await ctx.requestLLM(input);
      if (input !== 'two') return;
      await ctx.history.compress(compression.window(2));
      await ctx.step('flaky', () => broken && Promise.reject(new Error('down')));
      await ctx.requestLLM('more');
    });
    await agent.run('one', { sessionId: 's' });
    const run = await agent.start('two', { sessionId: 's' });
    await run.outcome();
    await agent.run('three', { sessionId: 's' });
    broken = false;
    await run.retry();
    await run.outcome();
    const all = ['one', 'three', 'two', 'more'].flatMap((text) => [text, `re ${text}`]);
    expect((await app.conversation('s')).map(textOf)).toEqual(all);
    expect((await app.transcript('s')).map(textOf)).toEqual(all);
  });
});
