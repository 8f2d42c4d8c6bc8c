import { inspect } from 'node:util';
import { HeddleError } from '../../errors/heddle-error';
import { isReply } from '../../llm/reply';
import type { EdgeInfo } from './graph';

/** None of a node's edges took its output. */
export class NoEdgeError extends HeddleError {
  constructor(
    readonly where: string,
    value: unknown,
    readonly tried: readonly EdgeInfo[],
  ) {
    const edges = tried.map(({ to, label }) => `${to} (${label})`).join(', ');
    const message = `No edge of ${where} takes its output ${show(value)}. Tried: ${edges}.`;
    super('NO_EDGE', `${message} Add an edge for this case, or a last one without "when".`, { fatal: true });
  }
}

/** A `retryWithFeedback` node used up its attempts. */
export class RejectedError extends HeddleError {
  constructor(
    readonly where: string,
    /** What the last attempt gave. */
    readonly output: unknown,
    readonly feedback: string,
    readonly attempts: number,
  ) {
    const message = `${where} was rejected on attempt ${attempts}: ${feedback}`;
    super('REJECTED', `${message}\nRaise "attempts", or add an edge with { catch: RejectedError }.`);
  }
}

/** The `select` or `best` of a parallel node had no branch to take. */
export class NoBranchError extends HeddleError {
  constructor(
    readonly where: string,
    outputs: readonly unknown[],
  ) {
    const message = `${where} selected none of its ${outputs.length} branches, which gave ${show(outputs)}.`;
    super('NO_BRANCH', `${message} Add an edge with { catch: NoBranchError } to go on without one.`);
  }
}

function show(value: unknown): string {
  const shown = isReply(value) ? { text: value.text, toolCalls: value.toolCalls.map(({ name }) => name) } : value;
  const text = inspect(shown, { depth: 2, breakLength: Infinity, maxStringLength: 1000, maxArrayLength: 10 });
  return text.length > 2000 ? `${text.slice(0, 2000)}...` : text;
}
