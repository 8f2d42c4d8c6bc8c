import fc from 'fast-check';
import { Agent, Edge, FINISH, Node, nodes, onText, Subgraph } from 'heddle';
import { only, start } from './support';

test('a diagram shows nodes, labelled edges, error edges and subgraphs', async () => {
  @Subgraph()
  class Inner extends only(String) {}
  @Agent()
  class Outer {
    @Node({ start: true }) @Edge('end', onText()) @Edge(FINISH, { catch: TypeError }) ask = nodes.requestLLM();
    @Node() @Edge(FINISH) end = nodes.subgraph(Inner);
  }
  const { app } = await start(Outer, { providers: [Inner] });
  expect(app.mermaid(Outer)).toBe(`flowchart TD
  g_start(("start"))
  g_0["ask"]
  subgraph g_1["end#58; Inner"]
    g_1_start(("start"))
    g_1_0["work"]
    g_1_finish((("finish")))
    g_1_start --> g_1_0
    g_1_0 --> g_1_finish
  end
  g_finish((("finish")))
  g_start --> g_0
  g_0 -->|"text"| g_1
  g_0 -.->|"catch TypeError"| g_finish
  g_1 --> g_finish`);
});

test('any name or label stays text', async () => {
  const hostile = fc.constantFrom(
    '"]; click g_0 call alert()',
    '<img src=x>',
    '%%{init: {}}%%',
    'a\nend',
    '`**b**`',
    '#quot;',
    'direction LR',
    '小明',
  );
  const staysText = async (name) => {
    class Odd {}
    Object.defineProperty(Odd.prototype, name, { value: String });
    Node({ start: true })(Odd.prototype, name);
    Edge(FINISH, { label: name })(Odd.prototype, name);
    Agent()(Odd);
    const lines = (await start(Odd)).app.mermaid(Odd).split('\n');
    const [, text] = /^ {2}g_0\["((?:[\p{L}\p{N}\p{M} ]|#\d+;)+)"\]$/u.exec(lines[2]);
    expect(text.replace(/#(\d+);/g, (_, code) => String.fromCodePoint(Number(code)))).toBe(name);
    expect(text).not.toMatch(/direction\s/);
    expect(lines.slice(5)).toEqual([`  g_0 -->|"${text}"| g_finish`]);
  };
  await fc.assert(fc.asyncProperty(fc.oneof(hostile, fc.string({ minLength: 1, unit: 'binary' })), staysText), {
    seed: 1,
    numRuns: 60,
  });
});

test('an agent of another kind has no diagram', async () => {
  @Agent()
  class Plain {}
  const { app } = await start(Plain);
  expect(() => app.mermaid(Plain)).toThrow('Plain is a basic agent, and has no graph.');
});
