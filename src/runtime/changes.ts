import type { Entry } from '../journal/entry';
import type { History } from '../llm/history';
import type { Message, Part, ToolResult } from '../llm/message';
import type { FinishReason } from '../llm/model';
import type { Usage } from '../llm/usage';

/** The data of a `reply` entry: what a request added to the conversation, and never the prompt. */
export interface Exchange {
  readonly input?: readonly Message[];
  readonly message: Message;
  readonly finishReason: FinishReason;
  readonly usage?: Partial<Usage>;
  readonly model: string;
  readonly alternatives?: readonly (readonly Part[])[];
}

// The memory store hands out the same entries for each run of a session, and models cache by message identity.
const parsed = new WeakMap<Entry, unknown>();

/** The data of an entry that changes a history, which is plain JSON. */
export function dataOf<T>(entry: Entry): T {
  if (!parsed.has(entry)) parsed.set(entry, JSON.parse(entry.data));
  return parsed.get(entry) as T;
}

export function applyExchange(history: History, { input, message }: Exchange): void {
  if (input) for (const added of input) history.append(added);
  history.append(message);
}

export function applyToHistory(history: History, entry: Entry): void {
  if (entry.type === 'reply') applyExchange(history, dataOf(entry));
  else if (entry.type === 'result') history.answer(dataOf<ToolResult>(entry));
  else if (entry.type === 'append') history.append(dataOf(entry));
  else if (entry.type === 'replace') history.replace(dataOf(entry));
}
