import { END, type GraphInfo } from './graph';

/** A Mermaid flowchart. Names and labels appear only as quoted text, never as ids. */
export function toMermaid(graph: GraphInfo): string {
  return ['flowchart TD', ...indent(linesOf(graph, 'g'))].join('\n');
}

function linesOf({ start, nodes }: GraphInfo, prefix: string): string[] {
  const ids = new Map(nodes.map(({ name }, index) => [name, `${prefix}_${index}`])).set(END, `${prefix}_finish`);
  const shapes = nodes.flatMap(({ name, subgraphs }) => {
    const id = ids.get(name);
    if (subgraphs.length === 0) return `${id}[${text(name)}]`;
    if (subgraphs.length === 1) return box(`${id}`, `${name}: ${subgraphs[0].name}`, linesOf(subgraphs[0], `${id}`));
    return box(
      `${id}`,
      name,
      subgraphs.flatMap((inner, index) => box(`${id}_${index}`, inner.name, linesOf(inner, `${id}_${index}`))),
    );
  });
  const arrows = nodes.flatMap(({ name, edges }) =>
    edges.map(({ to, label, catches }) => {
      const arrow = catches === undefined ? '-->' : '-.->';
      return `${ids.get(name)} ${arrow}${label && `|${text(label)}|`} ${ids.get(to)}`;
    }),
  );
  return [
    `${prefix}_start(("start"))`,
    ...shapes,
    `${prefix}_finish((("finish")))`,
    `${prefix}_start --> ${ids.get(start)}`,
    ...arrows,
  ];
}

function box(id: string, title: string, lines: readonly string[]): string[] {
  return [`subgraph ${id}[${text(title)}]`, ...indent(lines), 'end'];
}

function indent(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** Anything but letters, digits and spaces could be Mermaid, Markdown or HTML, so it becomes an entity. */
function text(name: string): string {
  const escaped = name
    .replace(/[^\p{L}\p{N}\p{M} ]|[ﬂ]/gu, (character) => `#${character.codePointAt(0)};`)
    // Mermaid takes "direction TB" for a statement wherever on a line it stands.
    .replace(/(direction) /gi, '$1#32;');
  return `"${escaped || ' '}"`;
}
