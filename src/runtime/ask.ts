import { randomUUID } from 'node:crypto';
import { HeddleError } from '../errors/heddle-error';
import { describeIssues, type Schema } from '../schema/schema';
import { misuse } from './errors';
import { hintOf } from './hint';
import type { Pending } from './pending';
import { runStep } from './run-step';
import type { Scope } from './scope';

/** Nobody answered a question within its `timeoutMs`. */
export class AskExpiredError extends HeddleError {
  constructor(readonly question: string) {
    super(
      'ASK_EXPIRED',
      `Nobody answered ${JSON.stringify(question)} in time. Catch AskExpiredError to go on without an answer.`,
    );
  }
}

export interface Asked {
  /** As the person saw it. */
  readonly pending: Pending;
  /** Absent if the question expired. */
  readonly answer?: unknown;
}

/** Gives a person's answer, or suspends the run until there is one. */
export function waitForPerson(
  scope: Scope,
  item: Omit<Pending, 'id' | 'expiresAt'>,
  { timeoutMs, parking }: { timeoutMs?: number; parking?: () => void },
): Promise<Asked> {
  const { execution } = scope;
  const committed = ({ pending }: Asked): void => void execution.answered.push(pending.id);
  const spec = { kind: item.kind, name: item.toolName ?? '', hint: hintOf(item.question ?? ''), committed };
  return runStep<Asked>(scope, spec, async (step) => {
    if (step.unrestartable)
      throw cannotPause(step.unrestartable, item.toolName ? `approval of ${item.toolName}` : 'an answer');
    const pending = await runStep<Pending>(step, { kind: 'pending', name: '' }, () => ({
      id: randomUUID(),
      ...item,
      ...(timeoutMs !== undefined && { expiresAt: execution.clock.now() + timeoutMs }),
    }));
    const answer = execution.run.state.answers?.[pending.id];
    if (answer !== undefined)
      return { pending, answer: JSON.parse(execution.mask?.revealJson(answer) ?? answer) as unknown };
    if (step.past && (pending.expiresAt ?? Infinity) <= execution.claimedAt) return { pending };
    parking?.();
    return execution.park(step, pending);
  });
}

/** `run.answer()` checks the JSON Schema. An answer that then breaks a rule of the code is asked for again. */
export async function ask<T>(scope: Scope, question: string, schema: Schema<T>, timeoutMs?: number): Promise<T> {
  for (let problem: string | undefined; ;) {
    const item = { kind: 'question', question, schema: schema.json, ...(problem && { problem }) } as const;
    const asked = await waitForPerson(scope, item, { timeoutMs });
    if (!('answer' in asked)) throw new AskExpiredError(question);
    const parsed = await schema.parse(asked.answer);
    if (!parsed.issues) return parsed.value;
    problem = describeIssues(parsed.issues);
  }
}

function cannotPause(where: string, reason: string): Error {
  return misuse(
    `${where} cannot wait for ${reason}, because it would have to start again from its top afterwards. ` +
      'Mark it idempotent: true, and move its own effects into ctx.step.',
  );
}
