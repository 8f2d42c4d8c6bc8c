import { misuse } from '../../../runtime/errors';
import { runBranches } from '../../../runtime/parallel';
import type { RunContext } from '../../../runtime/run-context';
import type { Scope } from '../../../runtime/scope';
import { NoBranchError } from '../errors';
import type { Body } from '../graph';
import { checkCount, GraphNode, type NodeInput, type NodeOutput, type Site, type Work } from '../graph-node';
import { copyOf, quoting } from '../values';
import { aside } from './aside';

export interface FanOptions {
  /** How many branches run at once. All of them by default. */
  readonly concurrency?: number;
}

type Branch = (branch: Scope) => unknown;

interface Fan extends Omit<Body, 'run'>, FanOptions {
  branches(input: unknown): Branch[];
}

/** Branches on forks of the history and storage. Its output is theirs, in order, unless a method merges them. */
export class ParallelNode<Input, Outputs extends readonly unknown[]> extends GraphNode<Input, Outputs> {
  readonly #fan: (site: Site) => Promise<Fan>;

  constructor(fan: (site: Site) => Promise<Fan>) {
    super(async (site) => {
      const built = await fan(site);
      return { ...built, run: (input, step) => spread(built, site, input, step) };
    });
    this.#fan = fan;
  }

  /** Goes on with the output, history and storage of the first branch that satisfies `wanted`. */
  select(wanted: (output: Outputs[number]) => boolean): GraphNode<Input, Outputs[number]> {
    return this.#keep(async () => (outputs) => outputs.findIndex((output) => wanted(output)));
  }

  /** Goes on with the branch that scores highest, and of several such the first. */
  best(score: (output: Outputs[number]) => number): GraphNode<Input, Outputs[number]> {
    return this.#keep(async () => (outputs) => {
      const scores = outputs.map((output) => score(output));
      return scores.indexOf(scores.reduce((most, next) => (next > most ? next : most), -Infinity));
    });
  }

  /** Goes on with the branch whose index `choose` gives. It may ask a model or a person. */
  pick(choose: Work<Outputs, number>): GraphNode<Input, Outputs[number]> {
    return this.#keep(async (site) => {
      const chooser = await site.build(choose, 'pick');
      return (outputs, step) => aside(site.where, chooser, outputs, step) as Promise<number>;
    });
  }

  /** Reduces the outputs in branch order, from a copy of `initial`. */
  fold<T>(initial: T, combine: (sum: T, output: Outputs[number], index: number) => T): GraphNode<Input, T> {
    return new GraphNode(async (site) => {
      const all = await this.build(site);
      const run = async (input: unknown, step: Scope): Promise<T> =>
        ((await all.run(input, step)) as Outputs).reduce<T>(combine, copyOf(initial, step));
      return { ...all, run };
    });
  }

  #keep(chooserAt: (site: Site) => Promise<Keep>): GraphNode<Input, Outputs[number]> {
    return new GraphNode(async (site) => {
      const fan = await this.#fan(site);
      const choose = await chooserAt(site);
      const run = async (input: unknown, scope: Scope): Promise<unknown> => {
        const keep: Keep = async (outputs, step) => {
          const index = outputs.length > 0 ? await choose(outputs, step) : -1;
          if (index === -1) throw new NoBranchError(site.where, outputs);
          // The step's value is all that replay has, so it is cut down to the winner.
          if (index in outputs) outputs.splice(0, outputs.length, outputs[index]);
          return index;
        };
        const [winner] = await spread(fan, site, input, scope, keep);
        return winner;
      };
      return { ...fan, run };
    });
  }
}

type Keep = (outputs: unknown[], step: Scope) => number | Promise<number>;

function spread(fan: Fan, { where }: Site, input: unknown, step: Scope, keep?: Keep): Promise<unknown[]> {
  return runBranches(step, fan.branches(input), { concurrency: fan.concurrency, keep, format: quoting(where, input) });
}

// Not the whole of GraphNode, or the compiler would infer a branch's input from it as never.
type AnyWork = Pick<GraphNode<never, unknown>, 'build'> | ((input: never, ctx: RunContext) => unknown);
type OutputsOf<Works extends readonly AnyWork[]> = { -readonly [Index in keyof Works]: NodeOutput<Works[Index]> };
type CommonInput<Works extends readonly AnyWork[]> = {
  [Index in keyof Works]: (input: NodeInput<Works[Index]>) => void;
}[number] extends (input: infer Input) => void
  ? Input
  : never;

/** Gives its input to every branch at once. The first to fail stops the others. */
export function parallel<const Works extends readonly AnyWork[]>(
  works: Works,
  { concurrency }: FanOptions = {},
): ParallelNode<CommonInput<Works>, OutputsOf<Works>> {
  return new ParallelNode(async (site) => {
    checkConcurrency(site, concurrency);
    const bodies: Body[] = [];
    for (const [index, work] of works.entries())
      bodies.push(await site.build(work as Work<never, unknown>, String(index)));
    return {
      kind: 'parallel',
      subgraphs: bodies.flatMap((body) => body.subgraphs ?? []),
      concurrency,
      branches: (input) => bodies.map((body) => (branch) => body.run(copyOf(input, branch), branch)),
    };
  });
}

/** Takes a list, and runs `work` on each item as a branch. The first to fail stops the others. */
export function forEach<Item, Output>(
  work: Work<Item, Output>,
  { concurrency }: FanOptions = {},
): ParallelNode<readonly Item[], Output[]> {
  return new ParallelNode(async (site) => {
    checkConcurrency(site, concurrency);
    const body = await site.build(work);
    const branches = (items: unknown): Branch[] => {
      if (!Array.isArray(items))
        throw misuse(`${site.where} takes an array, but was given ${typeof items}. Add a "map" to the edge.`);
      return Array.from(items, (item) => (branch) => body.run(copyOf(item, branch), branch));
    };
    return { kind: 'forEach', subgraphs: body.subgraphs, concurrency, branches };
  });
}

function checkConcurrency(site: Site, concurrency = Infinity): void {
  if (concurrency !== Infinity) checkCount(site, 'concurrency', concurrency);
}
