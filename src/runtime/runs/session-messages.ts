import type { Store } from '../../journal/store';
import { History } from '../../llm/history';
import type { Message } from '../../llm/message';
import { applyToHistory, dataOf } from '../changes';
import { COMPRESSED } from '../compression/compress';
import { historyFrom } from './load-run';

export async function readConversation(store: Store, sessionId: string): Promise<Message[]> {
  return copyOf(historyFrom(await store.conversation(sessionId)));
}

/** The conversation as it would be had nothing been compressed. */
export async function readTranscript(store: Store, sessionId: string): Promise<Message[]> {
  const history = new History(0);
  const seen = new Set<string>();
  let counted = 0;
  for (const entry of await store.conversation(sessionId, true)) {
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
