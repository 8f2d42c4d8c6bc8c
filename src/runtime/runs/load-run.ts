import type { Entry } from '../../journal/entry';
import { readPast } from '../../journal/past';
import type { Store } from '../../journal/store';
import { History } from '../../llm/history';
import { applyToHistory, dataOf, type Exchange } from '../changes';
import type { Execution } from '../execution';
import { pausesIn } from '../meter';
import { frameFor, runAgent } from '../run-agent';
import { resume } from '../run-step';
import { Scope } from '../scope';
import { Storage } from '../storage';

/** The conversation that some entries leave behind. */
export function historyFrom(entries: readonly Entry[]): History {
  const history = new History(0);
  for (const entry of entries) applyToHistory(history, entry);
  return history;
}

/** Rebuilds a run from its journal and its session, and returns the function that sets it going. */
export async function loadRun(
  execution: Execution,
  store: Pick<Store, 'conversation'>,
  journal: readonly Entry[],
): Promise<() => Promise<unknown>> {
  const { run, mask, codec } = execution;
  const reveal = (entries: readonly Entry[]): readonly Entry[] =>
    mask ? entries.map((entry) => ({ ...entry, data: mask.revealJson(entry.data) })) : entries;

  const history = historyFrom(run.sessionId === run.id ? [] : reveal(await store.conversation(run.sessionId)));
  const frame = frameFor(execution.environment.agent(run.agent), history, new Storage(0), false);
  const root = (execution.root = new Scope(execution, undefined, '', frame));
  const input = codec.decode(mask?.revealJson(run.state.input) ?? run.state.input);

  if (journal.length > 0) {
    const entries = reveal(journal);
    for (const entry of entries) {
      if (entry.type === 'reply' || entry.type === 'charge')
        execution.addUsage(entry.key, dataOf<Exchange>(entry).model, dataOf<Exchange>(entry).usage);
    }
    execution.pauses = pausesIn(entries, execution.claimedAt);
    execution.resumed = true;
    const past = readPast(entries);
    // A fork brings its conversation with it.
    root.skip([], past.changes);
    resume(root, past);
  }
  return () => runAgent(root, frame, input);
}
