import { HeddleError, isFatal } from '../../errors/heddle-error';
import { MaxIterationsError } from '../../runtime/errors';
import type { Scope } from '../../runtime/scope';
import { isThenable } from '../../schema/values';
import { NoEdgeError } from './errors';
import type { Edge, EdgeInfo, Node } from './graph';

/** Where a node's output goes, and as what. */
export interface Route {
  readonly to: string;
  readonly value: unknown;
  /** Absent on replay. */
  readonly edge?: EdgeInfo;
}

/** Whether an error is meant to end the run, so that only an edge which names its class may take it. */
export function endsRun(error: Error): boolean {
  return isFatal(error) || error instanceof MaxIterationsError;
}

/** Takes the first edge that matches. It gives a promise only if a `when` or a `map` does. */
export function routeOutput(
  node: Node,
  output: unknown,
  input: unknown,
  step: Scope,
  from = 0,
): Route | Promise<Route> {
  for (let index = from; index < node.edges.length; index++) {
    const edge = node.edges[index];
    if (edge.catches) continue;
    const taken = edge.when ? edge.when(output, step.ctx, input) : true;
    if (isThenable(taken)) {
      const proceed = (yes: unknown): Route | Promise<Route> =>
        yes ? follow(edge, output, input, step) : routeOutput(node, output, input, step, index + 1);
      return Promise.resolve(taken).then(proceed);
    }
    if (taken) return follow(edge, output, input, step);
  }
  throw new NoEdgeError(
    node.where,
    output,
    node.edges.flatMap((edge) => (edge.catches ? [] : edge.info)),
  );
}

/** Takes the first error edge that matches, or throws the error on. */
export async function routeError(node: Node, error: Error, input: unknown, step: Scope): Promise<Route> {
  for (const edge of node.edges) {
    if (!catches(edge, error)) continue;
    if (!edge.when || (await edge.when(error, step.ctx, input))) return follow(edge, error, input, step);
  }
  throw error;
}

export function isGeneral(type: unknown): boolean {
  return type === Error || type === HeddleError;
}

function catches({ catches: type }: Edge, error: Error): boolean {
  if (!type || (isGeneral(type) && endsRun(error))) return false;
  // Under jest, Node's own errors come from another realm and are no instances of Error.
  return type === Error || error instanceof type;
}

function follow({ info, map }: Edge, output: unknown, input: unknown, step: Scope): Route | Promise<Route> {
  const value = map ? map(output, step.ctx, input) : output;
  if (!isThenable(value)) return { to: info.to, value, edge: info };
  return Promise.resolve(value).then((mapped) => ({ to: info.to, value: mapped, edge: info }));
}
