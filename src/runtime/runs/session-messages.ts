import { type Entry, isConversation } from '../../journal/entry';
import type { Store } from '../../journal/store';
import { History } from '../../llm/history';
import type { Message } from '../../llm/message';
import { applyToHistory, dataOf } from '../changes';
import { COMPRESSED } from '../compression/compress';
import type { Execution } from '../execution';
import { historyFrom } from './load-run';

export async function readConversation(store: Store, sessionId: string): Promise<Message[]> {
  return copyOf(historyFrom(await store.conversation(sessionId)));
}

/** The conversation as it would be had nothing been compressed. */
export async function readTranscript(store: Store, sessionId: string): Promise<Message[]> {
  return extend(new History(0), await store.conversation(sessionId, true));
}

/**
 * A retried run goes to the end of its session, where a history that it rewrote would wipe out the runs that finished
 * meanwhile. So it goes on from the session as that is now, followed by all that it added itself.
 */
export async function keepLaterRuns(store: Store, execution: Execution, journal: Entry[]): Promise<void> {
  const { id, sessionId } = execution.run;
  const own = journal.filter(isConversation);
  const rewrite = own.findLast(({ type }) => type === 'replace');
  if (!rewrite || sessionId === id) return;
  const session = await store.conversation(sessionId);
  const [newest] = await store.list({ sessionId, limit: 1 });
  if (newest?.id === id && (session.at(-1)?.at ?? 0) <= rewrite.at) return;
  journal.push(execution.record('replace', '', COMPRESSED, JSON.stringify(extend(historyFrom(session), own)), 0));
}

/** Adds what some entries said, and ignores their compressions. */
function extend(history: History, entries: readonly Entry[]): Message[] {
  const seen = new Set<string>();
  let counted = 0;
  for (const entry of entries) {
    if (entry.type !== 'replace') {
      applyToHistory(history, entry);
    } else if (entry.name !== COMPRESSED) {
      // A fork or a kept branch brings a whole history, of which only some is new.
      for (const message of [...history.settled.slice(counted), ...history.unsettled]) seen.add(identityOf(message));
      counted = history.settled.length;
      for (const message of dataOf<Message[]>(entry)) if (!seen.has(identityOf(message))) history.append(message);
    }
  }
  return copyOf(history);
}

function identityOf({ role, parts, at }: Message): string {
  return JSON.stringify([role, parts, role === 'tool' ? 0 : at]);
}

/** Later runs share the parsed messages, so callers get their own. */
function copyOf({ settled, unsettled }: History): Message[] {
  return JSON.parse(JSON.stringify([...settled, ...unsettled])) as Message[];
}
