import { Agent, Edge, FINISH, Node, nodes, RunContext, Subgraph } from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, problemsOf } from '../support/boot';
import { only, Shop, Till } from './support';

const problems = (agent, providers = []) =>
  problemsOf({ agents: [agent], providers: [Shop, Till, ...providers] }, { model: mockModel() });
const expectProblems = async (found, ...expected) =>
  expect(await found).toEqual(expected.map((text) => expect.stringContaining(text)));

test('no start node, and two', async () => {
  @Agent()
  class None extends only(String, { start: false }) {}
  @Agent()
  class Two {
    @Node({ start: true }) @Edge(FINISH) a() {}
    @Node({ start: true }) @Edge(FINISH) b() {}
  }
  await expectProblems(problems(None), 'None: it has no start node.');
  await expectProblems(problems(Two), 'Two: it has 2 start nodes: a and b.');
});

test('a target that is no node, and an edge on a method that is none', async () => {
  @Agent()
  class Support {
    @Node({ start: true }) @Edge('refund', { when: Boolean }) @Edge('refnud') classify() {}
    @Edge(FINISH) refund() {}
  }
  await expectProblems(
    problems(Support),
    'Support.refund: it has @Edge, but is not a node.',
    'Support.classify: @Edge points to "refund", which is a method but not a node. Add @Node() to Support.refund.',
    'Support.classify: @Edge points to "refnud", which is no node.',
  );
});

test('an unreachable node, a loop with no way out, hidden edges and a dead end', async () => {
  @Agent()
  class Tangle {
    @Node({ start: true }) @Edge(FINISH) @Edge('loop', { when: Boolean }) a() {}
    @Node() @Edge('loop') loop() {}
    @Node() @Edge(FINISH) @Edge('a', { catch: Error }) @Edge('loop', { catch: TypeError }) island() {}
  }
  @Agent()
  class Stub {
    @Node({ start: true }) @Edge('b') a() {}
    @Node() b() {}
  }
  await expectProblems(
    problems(Tangle),
    'Tangle.a: its edge to loop is never taken, because the edge to FINISH above it has no "when".',
    'Tangle.island: its edge to loop is never taken, because the edge to a above it catches every Error.',
    'Tangle.loop: no path leads from it to FINISH.',
    'Tangle.island: no edge leads to it from the start node.',
  );
  await expectProblems(problems(Stub), 'Stub.b: it has no edge for its output, so no path leads to FINISH.');
});

class Plain {}
@Subgraph()
class Unlisted extends only(String) {}
@Subgraph()
class Endless {
  @Node({ start: true }) @Edge(FINISH) again = nodes.subgraph(Endless);
}

test.each([
  ['it holds number', 7],
  ['it holds the class Unlisted. Wrap it', Unlisted],
  ['it holds nodes.executeTools itself', nodes.executeTools],
  ['Plain is not a subgraph', nodes.subgraph(Plain)],
  ['Unlisted is not provided by any module', nodes.subgraph(Unlisted)],
  ['a subgraph contains itself: Endless -> Endless', nodes.subgraph(Endless)],
  ['Plain, which is no agent', nodes.agent(Plain)],
  ['it names the tool "fnid". The tools on offer are: refund.', nodes.requestLLM({ toolChoice: { name: 'fnid' } })],
  ['"temperature" is 9', nodes.task(String, { temperature: 9 })],
  ['"concurrency" is 0', nodes.forEach(String, { concurrency: 0 })],
  ['"attempts" is 0', nodes.retryWithFeedback(String, { check: String, attempts: 0 })],
  ['no moderator', nodes.moderate(undefined)],
  ['it calls ctx.ask', (_input, ctx: RunContext) => ctx.ask('Sure?')],
  ['it calls ctx.ask', nodes.forEach((_item, ctx) => ctx.ask('Sure?'))],
  ['it runs tools and Till.refund needs approval', (calls, ctx) => ctx.executeTools(calls)],
])('a node of which: %s', async (expected, work) => {
  @Agent({ tools: [Till] })
  class Wrong extends only(work) {}
  await expectProblems(problems(Wrong, [Endless]), expected);
});

test('bad retry and timeout options', async () => {
  @Agent()
  class Wrong extends only(String, { timeoutMs: 0, retry: { attempts: 1.5, delayMs: -1 } }) {}
  await expectProblems(problems(Wrong), '"timeoutMs" is 0', '"retry.attempts" is 1.5', '"retry.delayMs" is -1');
});

test('a model is demanded only where a node would use that of the agent', async () => {
  @Agent()
  class Needs extends only(nodes.forEach(nodes.requestLLM())) {}
  @Agent()
  class Brings extends only(nodes.task(String, { model: mockModel(['own']) })) {}
  await expectProblems(problemsOf({ agents: [Needs] }), 'Needs: it needs a model');
  expect(await (await boot({ agents: [Brings] })).agent(Brings).run('?')).toBe('own');
});
