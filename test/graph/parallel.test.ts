import { Agent, Edge, FINISH, NoBranchError, Node, nodes } from 'heddle';
import { mockModel } from 'heddle/testing';
import { calling, forever } from '../support/boot';
import { answerAll, only, start, texts, Till } from './support';

const branch = (name) => async (input, ctx) => {
  ctx.storage.set(name, true);
  return (await ctx.requestLLM(`${name}${input}`)).text;
};
const three = () => nodes.parallel([branch('a'), branch('bbb'), branch('cc')]);

/** Runs `work`, and gives its output with the history and storage that it left. */
async function merged(work, input = '!') {
  @Agent()
  class Merger {
    @Node({ start: true }) @Edge('look') fan = work;
    @Node() @Edge(FINISH) look = (output, ctx) => ({
      output,
      history: texts(ctx.history.messages),
      stored: ['a', 'bbb', 'cc'].filter((key) => ctx.storage.get(key)),
    });
  }
  const { agent } = await start(Merger, { model: mockModel(({ messages }) => texts(messages).join().toUpperCase()) });
  return agent.run(input);
}

test('branches see no history but their own, and give their outputs in order', async () => {
  expect(await merged(three())).toEqual({ output: ['A!', 'BBB!', 'CC!'], history: [], stored: ['a', 'bbb', 'cc'] });
});

test.each([
  ['select', three().select((text) => text.length > 2)],
  ['best', three().best((text) => (text === 'A!' ? NaN : text.length))],
  ['pick', three().pick(async (outputs, ctx) => outputs.indexOf((await ctx.requestLLM('bbb!')).text))],
])('%s goes on with the output, history and storage of one branch', async (_merge, work) => {
  expect(await merged(work)).toEqual({ output: 'BBB!', history: ['bbb!', 'BBB!'], stored: ['bbb'] });
});

test('selecting nothing is an error that shows the outputs', async () => {
  await expect(merged(three().select(() => false))).rejects.toThrow(
    "Merger.fan selected none of its 3 branches, which gave [ 'A!'",
  );
  await expect(merged(nodes.forEach(String).best(Number), [])).rejects.toThrow(NoBranchError);
});

test('neither the start of a fold nor the input of a branch is shared', async () => {
  const push = (list, item) => (list.push(item), list);
  const work = nodes.parallel([(list) => push(list, 1), (list) => push(list, 2)]).fold([], push);
  for (let run = 0; run < 2; run++)
    expect((await merged(work, [0])).output).toEqual([
      [0, 1],
      [0, 2],
    ]);
});

test('forEach fans out over a list of any length, within its concurrency', async () => {
  let [running, most] = [0, 0];
  const double = async (n) => {
    most = Math.max(most, ++running);
    await new Promise((resolve) => setImmediate(resolve));
    running--;
    return n * 2;
  };
  const list = Array.from({ length: 200 }, (_, n) => n);
  expect((await merged(nodes.forEach(double, { concurrency: 3 }), list)).output).toEqual(list.map((n) => n * 2));
  expect(most).toBe(3);
  expect((await merged(nodes.forEach(double), [])).output).toEqual([]);
  await expect(merged(nodes.forEach(double), 'text')).rejects.toThrow('Merger.fan takes an array');
});

test('a failing branch aborts its siblings and starts no more, and an error edge can take the failure', async () => {
  const signals = [];
  const work = async (item, ctx) => {
    signals.push(ctx.signal);
    if (item === 'bad') throw new RangeError('bad item');
    return forever();
  };
  @Agent()
  class Fan {
    @Node({ start: true })
    @Edge(FINISH)
    @Edge(FINISH, { catch: RangeError, map: (error) => error.message })
    each = nodes.forEach(work, { concurrency: 2 });
  }
  expect(await (await start(Fan)).agent.run(['slow', 'bad', 'never'])).toBe('bad item');
  expect(signals).toHaveLength(2);
  expect(signals[0].aborted).toBe(true);
});

test('the approvals of all branches wait together, and each branch resumes where it was', async () => {
  @Agent({ tools: [Till] })
  class Refunds extends only(nodes.forEach(nodes.task(String))) {}
  const model = mockModel(({ lastText }) => (lastText.length === 1 ? calling('refund', { id: lastText }) : lastText));
  const { app, agent } = await start(Refunds, { model });
  const run = await agent.start(['1', '2', 'nothing']);
  expect((await run.outcome()).pending.map(({ toolArgs }) => toolArgs.id)).toEqual(['1', '2']);
  expect(await answerAll(run, { approved: true })).toEqual({
    status: 'finished',
    output: ['refunded 1', 'refunded 2', 'nothing'],
  });
  expect(app.get(Till).refunds).toEqual(['1', '2']);
  expect(model.requests).toHaveLength(5);
});
