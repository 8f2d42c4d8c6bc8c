import type { InputOf } from '../runtime/agent-of';
import type { Class } from '../schema/schema';
import type { Settings } from '../strategies/graph/graph-node';
import { lineageOf } from '../schema/values';
import { Injectable } from './injectable';

export interface SubgraphOptions<Input = never> extends Settings<Input> {
  /** The default for this class's nodes. */
  readonly idempotent?: boolean;
}

const subgraphs = new WeakMap<object, SubgraphOptions>();

/** Declares a provider whose nodes form a graph, for `nodes.subgraph` to run inside another. */
export function Subgraph<Host extends object>(
  options: SubgraphOptions<NoInfer<InputOf<Host>>> = {},
): (type: Class<Host>) => void {
  return (type) => {
    Injectable()(type);
    subgraphs.set(type, options);
  };
}

/** A subclass inherits the options that it does not set. */
export function subgraphOptionsOf(type: Class): SubgraphOptions | undefined {
  const found = lineageOf(type).flatMap((ancestor) => subgraphs.get(ancestor) ?? []);
  return found.length > 0 ? (Object.assign({}, ...found.reverse()) as SubgraphOptions) : undefined;
}
