import type { Entry } from '../journal/entry';
import type { Numbered } from '../journal/past';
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

export function applyExchange(history: History, { input, message, usage, alternatives }: Exchange): void {
  if (input) for (const added of input) history.append(added);
  history.append(message);
  const { settled } = history;
  // Several choices may have been several requests, with their usage added up.
  const tokens = alternatives ? undefined : usage?.inputTokens;
  history.reported = tokens ? { tokens, length: settled.length - Number(settled.at(-1) === message) } : undefined;
}

export function applyToHistory(history: History, entry: Entry): void {
  if (entry.type === 'reply') applyExchange(history, dataOf(entry));
  else if (entry.type === 'result') history.answer(dataOf<ToolResult>(entry));
  else if (entry.type === 'append') history.append(dataOf(entry));
  else if (entry.type === 'replace') history.replace(dataOf(entry));
}

const replayed = new WeakMap<History, { replacedAt: number; since: Numbered[] }>();

/**
 * Applies a change, which on replay comes when its step ends and so may come out of order. A `replace` holds everything
 * written before it and nothing written after, so it must neither repeat the one nor wipe out the other.
 */
export function applyInOrder(history: History, change: Numbered): void {
  const { entry, seq } = change;
  if (seq === Infinity) return applyToHistory(history, entry);
  let state = replayed.get(history);
  if (!state) replayed.set(history, (state = { replacedAt: -1, since: [] }));
  if (seq < state.replacedAt) return;
  if (entry.type !== 'replace') {
    state.since.push(change);
    return applyToHistory(history, entry);
  }
  const results = history.unsettled.flatMap(({ parts }) => parts.filter((part) => part.type === 'toolResult'));
  const turn = JSON.stringify(history.unsettled.at(0));
  applyToHistory(history, entry);
  if (turn === JSON.stringify(history.unsettled.at(0))) for (const result of results) history.answer(result);
  state.replacedAt = seq;
  state.since = state.since.filter((later) => later.seq > seq).sort((a, b) => a.seq - b.seq);
  for (const later of state.since) applyToHistory(history, later.entry);
}
