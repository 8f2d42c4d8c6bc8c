import { type EdgeDeclaration, edgeMetadata } from '../../decorators/edge';
import { nodeMetadata, type NodeOptions } from '../../decorators/node';
import { HeddleError } from '../../errors/heddle-error';
import type { Class } from '../../schema/schema';
import { type Edge, END, FINISH, reachableFrom } from '../../strategies/graph/graph';
import { checkCount } from '../../strategies/graph/graph-node';
import { isGeneral } from '../../strategies/graph/route';
import type { Assembly } from '../assembly';
import { checkKnownOptions } from '../known-options';

export interface DeclaredNode extends NodeOptions {
  readonly name: string;
  readonly where: string;
  readonly edges: readonly Edge[];
}

/** Reads a class's nodes and edges, and reports whatever is wrong with their shape. It needs no instance. */
export function readGraph(type: Class, assembly: Assembly): { start: string; nodes: DeclaredNode[] } {
  const declared = nodeMetadata.of(type);
  const edges = edgeMetadata.of(type);
  for (const name of edges.keys()) {
    const where = `${type.name}.${name}`;
    if (!declared.has(name)) assembly.report(where, 'it has @Edge, but is not a node.', `Add @Node() to ${where}.`);
  }
  const nodes = [...declared].map(([name, [{ options, host }]]) => {
    const where = `${type.name}.${name}`;
    checkKnownOptions('@Node', options, where, assembly);
    return {
      ...options,
      host,
      name,
      where,
      edges: (edges.get(name) ?? []).map((edge, index) => toEdge(edge, index, where, assembly)),
    };
  });

  const names = new Set(declared.keys());
  const sound = nodes.map((node) => checkTargets(node, type, names, assembly)).every(Boolean);
  for (const node of nodes) {
    checkOptions(node, assembly);
    checkHidden(node, assembly);
  }

  const marked = nodes.filter((node) => node.start);
  const starts = marked.filter(
    ({ host }) => !marked.some((other) => Object.prototype.isPrototypeOf.call(host, other.host)),
  );
  if (starts.length === 0) assembly.report(type.name, 'it has no start node.', 'Mark one with @Node({ start: true }).');
  if (starts.length > 1) {
    const what = `it has ${starts.length} start nodes: ${starts.map(({ name }) => name).join(' and ')}.`;
    assembly.report(type.name, what, 'Keep start: true on one of them.');
  }
  // A misspelt target would only come back as an unreachable node and a dead end.
  if (sound) checkPaths(nodes, starts, assembly);
  return { start: starts[0]?.name ?? END, nodes };
}

function toEdge({ to, options }: EdgeDeclaration, index: number, where: string, assembly: Assembly): Edge {
  checkKnownOptions('@Edge', options, where, assembly);
  const edge = { ...options };
  const { when, map, catch: catches } = edge;
  for (const option of ['when', 'map', 'catch'] as const) {
    const lost = option === 'catch' && option in edge;
    if (typeof edge[option] === 'function' || (edge[option] === undefined && !lost)) continue;
    const fix = lost
      ? 'Give an error class, and look for a circular file import.'
      : 'Give a function, or leave it out.';
    assembly.report(where, `the "${option}" of edge ${index + 1} is ${String(edge[option])}.`, fix);
  }
  for (const type of [catches, edge.type]) if (typeof type === 'function') assembly.codec.know(type);
  const label = edge.label ?? (catches ? `catch ${catches.name}` : when ? conditionOf(when) : '');
  const info = { to: to === FINISH ? END : String(to), label, index, ...(catches && { catches: catches.name }) };
  return { info, when, map, catches };
}

/** The name of a `when`, or the expression of a short arrow function. */
function conditionOf(when: { readonly name: string }): string {
  if (when.name && when.name !== 'when') return when.name;
  return /^[^{]*?=>\s*([^{\n]{1,60})$/.exec(String(when))?.[1] ?? 'when';
}

function checkTargets(
  { where, edges }: DeclaredNode,
  type: Class,
  names: ReadonlySet<string>,
  assembly: Assembly,
): boolean {
  const strays = edges.map(({ info }) => info.to).filter((to) => to !== END && !names.has(to));
  for (const to of strays) {
    if (to in type.prototype) {
      assembly.report(
        where,
        `@Edge points to "${to}", which is a method but not a node.`,
        `Add @Node() to ${type.name}.${to}.`,
      );
    } else {
      const fix = `Point it to FINISH or to one of: ${[...names].join(', ')}. If it is a property, add @Node() to it.`;
      assembly.report(where, `@Edge points to "${to}", which is no node.`, fix);
    }
  }
  return strays.length === 0;
}

function checkOptions({ name, where, retry, timeoutMs }: DeclaredNode, assembly: Assembly): void {
  const report = (what: string, fix: string): void => assembly.report(where, what, fix);
  if (name === END) report(`a node cannot be named ${END}.`, 'Rename it.');
  if (timeoutMs !== undefined && !(timeoutMs > 0))
    report(`"timeoutMs" is ${timeoutMs}.`, 'Give a positive number, or leave it out.');
  if (retry === undefined) return;
  checkCount({ report }, 'retry.attempts', retry?.attempts);
  for (const option of ['delayMs', 'factor', 'maxDelayMs'] as const) {
    const value = retry?.[option];
    if (value !== undefined && !(value >= 0)) report(`"retry.${option}" is ${value}.`, 'Give a number of 0 or more.');
  }
}

function checkHidden({ where, edges }: DeclaredNode, assembly: Assembly): void {
  for (const edge of edges) {
    const first = edges.find((other) => other === edge || hides(other, edge));
    if (!first || first === edge) continue;
    const how = first.catches ? `catches every ${first.catches.name}` : 'has no "when"';
    const what = `its edge to ${edge.info.to} is never taken, because the edge to ${first.info.to} above it ${how}.`;
    assembly.report(
      where,
      what,
      'Only the first edge that matches is taken: move the general one down, or use nodes.parallel to run both.',
    );
  }
}

function hides({ when, catches: upper }: Edge, { catches: lower }: Edge): boolean {
  if (when) return false;
  if (typeof upper !== 'function' || typeof lower !== 'function') return upper === lower;
  // A general edge lets Heddle's fatal errors by, so an edge below it may still name one.
  if (isGeneral(upper) && !isGeneral(lower) && lower.prototype instanceof HeddleError) return false;
  return lower === upper || lower.prototype instanceof upper;
}

function checkPaths(nodes: readonly DeclaredNode[], starts: readonly DeclaredNode[], assembly: Assembly): void {
  const targets = new Map(nodes.map(({ name, edges }) => [name, edges.map(({ info }) => info.to)]));
  const sources = new Map<string, string[]>([END, ...targets.keys()].map((name) => [name, []]));
  for (const [name, list] of targets) for (const to of list) sources.get(to)?.push(name);
  const reached = new Set(
    starts.flatMap(({ name }) => [name, ...reachableFrom(name, (from) => targets.get(from) ?? [])]),
  );
  const finishing = reachableFrom(END, (to) => sources.get(to) ?? []);
  const deadEnds = nodes.filter(({ edges }) => edges.every((edge) => edge.catches));

  for (const { name, where } of nodes) {
    if (starts.length > 0 && !reached.has(name)) {
      assembly.report(
        where,
        'no edge leads to it from the start node.',
        `Add @Edge('${name}') to another node, or remove @Node().`,
      );
    }
    if (deadEnds.length === 0 && !finishing.has(name)) {
      assembly.report(
        where,
        'no path leads from it to FINISH.',
        'Add @Edge(FINISH) to it or to a node that it leads to.',
      );
    }
  }
  for (const { where } of deadEnds) {
    assembly.report(
      where,
      'it has no edge for its output, so no path leads to FINISH.',
      'Add @Edge(FINISH), or an edge to the next node.',
    );
  }
}
