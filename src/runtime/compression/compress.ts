import type { History } from '../../llm/history';
import type { Message } from '../../llm/message';
import { callUser } from '../call-user';
import { misuse } from '../errors';
import { modelFor } from '../request-model';
import { resume, runStep, type StepFormat } from '../run-step';
import type { Scope } from '../scope';
import { repair } from './repair';
import { summarize } from './summarize';
import type { Compression, CompressOptions } from './types';

/** The name of a `replace` entry that says nothing new, and so is no part of a transcript. */
export const COMPRESSED = 'compressed';

export interface CompressTask extends CompressOptions {
  readonly history: History;
  /** Why it happens: empty when the code asked. */
  readonly cause?: '' | 'threshold' | 'overflow';
  readonly budget?: number;
}

/** What a compression did, in messages. */
interface Counts {
  readonly before: number;
  readonly after: number;
}

/** Rewrites a history as one step, and says whether anything changed. */
export async function compress(scope: Scope, strategy: Compression, task: CompressTask): Promise<boolean> {
  if (typeof strategy !== 'function') {
    throw misuse('compress takes a strategy, such as compression.wholeHistory(), or a function of the messages.');
  }
  const { history, cause = '', budget = Infinity } = task;
  let rewrite: (() => Message[] | undefined) | undefined;

  // The new history is put together as it is recorded, so that it has whatever was added while the model wrote.
  const format: StepFormat<Counts | null> = {
    read: (entry) => JSON.parse(entry.data) as Counts | null,
    write(counts, step) {
      const messages = rewrite?.();
      if (messages) {
        step.record('replace', COMPRESSED, JSON.stringify(messages), history.depth);
        history.replace(messages);
      }
      step.record('done', '', JSON.stringify(counts));
      return true;
    },
  };
  const committed = (counts: Counts | null, step: Scope): void => {
    if (counts) step.emit('historyCompressed', { ...counts, automatic: cause !== '' });
  };

  const counts = await runStep(scope, { kind: 'compress', name: cause, format, committed }, async (step) => {
    const { settled, rewrites } = history;
    const before = settled.length;
    if (step.past) {
      // The summaries written before are there to be used again, and a deploy may have changed which are needed.
      step.release();
      resume(step, { ...step.past, children: step.past.children.map((child) => ({ ...child, optional: true })) });
      step.skip([], step.past.changes);
      if (step.past.changes.length > 0) return { before, after: history.settled.length };
    }
    // The agent's own limits and stop words are meant for its answers.
    step.frame = { ...step.frame, params: { providerOptions: step.frame.params.providerOptions } };
    const original = settled.slice();
    const next = history.unsettled.at(0);
    const given = await callUser(step, { where: 'a compression strategy', idempotent: true }, () =>
      strategy(original.slice(), {
        budget,
        summarize: (messages, focus) => summarize(step, modelFor(step, { model: task.model }), messages, focus),
      }),
    );
    if (!Array.isArray(given) || !given.every((message: Message) => Array.isArray(message?.parts))) {
      throw misuse('A compression strategy must return an array of messages. The history was left as it was.');
    }
    if (given.length === before && given.every((message, index) => message === original[index])) return null;

    const at = step.execution.clock.now();
    const kept = repair(original, given, next).map((message) =>
      message.at === undefined ? { ...message, at } : message,
    );
    // If another compression got there first, this one is of a history that is gone.
    rewrite = () =>
      history.rewrites === rewrites ? [...kept, ...settled.slice(before), ...history.unsettled] : undefined;
    return { before, after: kept.length };
  });
  return counts !== null;
}
