import { toError } from '../../errors/to-error';
import type { Entry } from '../../journal/entry';
import { runStep, type StepFormat, type StepSpec } from '../../runtime/run-step';
import type { Scope } from '../../runtime/scope';
import { isThenable } from '../../schema/values';
import { runAttempts } from './attempts';
import './events';
import type { Graph, Node } from './graph';
import { quote, unquote } from './quotes';
import { type Route, routeError, routeOutput } from './route';

/** The child step that keeps a node's output when its edges fail. */
const KEPT = { kind: 'output', name: '' };

/** One visit to a node. The step's value is its route, so replay runs no `when` and no `map`. */
export function runNode(graph: Graph, node: Node, input: unknown, scope: Scope): Promise<Route> {
  const visit = new Visit(graph, node, input);
  return runStep(scope, visit, (step) => visit.run(step));
}

class Visit implements StepSpec<Route>, StepFormat<Route> {
  readonly kind = 'node';
  readonly name: string;
  readonly format = this;
  private output: unknown;
  private caught: Error | undefined;

  constructor(
    private readonly graph: Graph,
    private readonly node: Node,
    private readonly input: unknown,
  ) {
    this.name = node.name;
  }

  /** Synchronous where the body and the edges are, because a promise costs as much as the rest of a small node. */
  run(step: Scope): Route | Promise<Route> {
    const { graph, node, input } = this;
    if (step.wants('nodeExecutionStarting')) step.emit('nodeExecutionStarting', { ...this.fields(), input });
    const kept = step.past?.children.find(({ name }) => name === 'output:')?.end?.entry;
    let output: unknown;
    try {
      if (kept?.type === 'done') output = restore(kept, step);
      else if (node.retry || node.timeoutMs) output = runAttempts(graph, node, input, step);
      else output = node.body.run(input, step);
    } catch (error) {
      return this.recover(toError(error), step);
    }
    if (!isThenable(output)) return this.route(output, step);
    return Promise.resolve(output).then(
      (value) => this.route(value, step),
      (error) => this.recover(toError(error), step),
    );
  }

  write({ to, value }: Route, step: Scope): boolean {
    try {
      const encoded = step.execution.codec.encode(value, `the output of ${this.node.where}`);
      // Joined, because a memory store would keep every piece of a concatenation.
      step.record('done', '', ['[', JSON.stringify(to), ',', quote(encoded, step, this.input), ']'].join(''));
      return !this.sharesCommit(to, step);
    } catch (error) {
      return this.fail(toError(error), step);
    }
  }

  read({ data }: Entry, step: Scope): Route {
    const [to, value] = JSON.parse(data) as [string, unknown];
    return { to, value: step.execution.codec.decode(unquote(JSON.stringify(value), step, this.input)) };
  }

  committed({ edge }: Route, step: Scope): void {
    if (this.caught) step.emit('nodeExecutionFailed', { ...this.fields(), error: this.caught, edge });
    else if (edge && step.wants('nodeExecutionCompleted')) {
      step.emit('nodeExecutionCompleted', { ...this.fields(), output: this.output, edge });
    }
  }

  /** A method commits before it starts. If one is next and no listener comes between, that serves this node too. */
  private sharesCommit(to: string, step: Scope): boolean {
    const heard = this.caught || step.wants('nodeExecutionCompleted') || step.wants('nodeExecutionStarting');
    return !heard && !step.execution.draining && this.graph.nodes.get(to)?.body.kind === 'method';
  }

  private route(output: unknown, step: Scope): Route | Promise<Route> {
    if (step.stopped) return this.fail(step.stopped, step);
    this.output = output;
    try {
      const route = routeOutput(this.node, output, this.input, step);
      return route instanceof Promise ? route.catch((error) => this.misrouted(toError(error), step)) : route;
    } catch (error) {
      return this.misrouted(toError(error), step);
    }
  }

  /** The body has finished, so `run.retry()` must try only the edges again. */
  private async misrouted(error: Error, step: Scope): Promise<never> {
    if (!step.past?.children.some(({ name }) => name === 'output:')) {
      step.dropReplay({ keepEffects: true });
      await runStep(step, KEPT, () => this.output).catch(() => {});
    }
    return this.fail(error, step);
  }

  private async recover(error: Error, step: Scope): Promise<Route> {
    if (step.stopped) return this.fail(error, step);
    try {
      const route = await routeError(this.node, error, this.input, step);
      step.dropReplay({ keepEffects: true });
      this.caught = error;
      return route;
    } catch (thrown) {
      return this.fail(toError(thrown), step);
    }
  }

  private fail(error: Error, step: Scope): never {
    step.emit('nodeExecutionFailed', { ...this.fields(), error });
    throw error;
  }

  private fields(): { node: string; path: readonly string[] } {
    return { node: this.name, path: this.graph.path };
  }
}

function restore(kept: Entry, step: Scope): unknown {
  step.dropReplay({ keepEffects: true });
  return step.execution.codec.decode(kept.data);
}
