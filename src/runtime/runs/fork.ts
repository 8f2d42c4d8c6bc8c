import { HeddleError } from '../../errors/heddle-error';
import { type Entry, isConversation } from '../../journal/entry';
import { kindOf, type Past, readPast } from '../../journal/past';
import type { RunRecord } from '../../journal/run-record';
import type { Store } from '../../journal/store';
import { historyFrom } from './load-run';

const PAGE = 500;

/** The position of the entry that opens a step. */
export function positionOf(run: RunRecord, entries: readonly Entry[], stepId: string): number {
  const position = entries.findIndex(({ key, type }) => key === stepId && (type === 'start' || type === 'begin'));
  if (position >= 0) return position;
  throw new HeddleError(
    'STEP_NOT_FOUND',
    `Run ${run.id} has no step ${JSON.stringify(stepId)}. Take an id from run.steps().`,
  );
}

/** The journal that a fork starts from: the session as the run found it, and what had ended before step `from`. */
export async function forkJournal(store: Store, run: RunRecord, from: string, now: number): Promise<Entry[]> {
  const entries = await store.read(run.id);
  const cut = positionOf(run, entries, from);
  const before = entries.slice(0, cut);
  const kept = withoutUnfinishedWork(before);
  const keptEntries = new Set(kept);
  const undone = Object.keys(run.state.undos ?? {}).find((position) => keptEntries.has(entries[Number(position)]));
  if (undone !== undefined) {
    const { name, key } = entries[Number(undone)];
    const fix = `Fork from step ${key} or an earlier one.`;
    throw new HeddleError(
      'ROLLED_BACK',
      `A fork of run ${run.id} from ${from} would count on ${name}, which was rolled back. ${fix}`,
    );
  }

  // A retried run starts again from its session as it is by then.
  const retry = before.findLast(({ type }) => type === 'retry');
  const { settled, unsettled } = historyFrom(
    await conversationBefore(store, run, (retry ?? entries[0]).at, retry !== undefined),
  );
  const messages = [...settled, ...unsettled];
  const origin = { key: '', name: '', data: '', at: now };
  // A fork of a fork has a conversation of its own to start from.
  const opening =
    entries[0].type === 'replace'
      ? []
      : [{ ...origin, type: 'replace', data: JSON.stringify(messages), depth: 0 } as const];
  return [...opening, ...kept, { ...origin, type: 'fork', name: run.id, depth: -1 }];
}

/** Whatever was under way at the cut runs again in the fork, so nothing may say that it began or was approved. */
function withoutUnfinishedWork(entries: readonly Entry[]): Entry[] {
  const restarted = new Set<string>();
  const emptied = new Set<string>();
  const dropped = new Set<string>();
  const drop = (step: Past): void => {
    dropped.add(step.key);
    step.children.forEach(drop);
  };
  const visit = (step: Past): void => {
    if (step.end) return;
    restarted.add(step.key);
    // What came after an approval cannot be replayed ahead of a new one.
    if (step.children.some((child) => ['rule', 'approval', 'pending'].includes(kindOf(child)))) {
      emptied.add(step.key);
      step.children.forEach(drop);
    } else {
      step.children.forEach(visit);
    }
  };
  readPast(entries).children.forEach(visit);

  return entries.flatMap((entry): Entry | [] => {
    const opens = entry.type === 'start' || (entry.type === 'begin' && entry.name !== '');
    if (dropped.has(entry.key) || (emptied.has(entry.key) && !opens)) return [];
    if (entry.type !== 'begin' || !restarted.has(entry.key)) return entry;
    return opens ? { ...entry, type: 'start' } : [];
  });
}

/** The conversation entries of the session's runs that had finished when `run` started at `time`. */
async function conversationBefore(store: Store, run: RunRecord, time: number, retried: boolean): Promise<Entry[]> {
  if (run.sessionId === run.id) return [];
  const earlier: RunRecord[] = [];
  let page: RunRecord[] = [];
  // Times can tie, so the order of submission decides unless a retry has changed it.
  let older = retried;
  do {
    page = await store.list({ sessionId: run.sessionId, before: page.at(-1)?.id, limit: PAGE });
    for (const other of page) {
      if (other.id === run.id) older = true;
      else if (other.status === 'finished' && (older ? other.updatedAt <= time : other.updatedAt < time))
        earlier.push(other);
    }
  } while (page.length === PAGE);

  const journals: Entry[][] = [];
  for (const { id } of earlier.sort((a, b) => b.updatedAt - a.updatedAt)) {
    const entries = (await store.read(id)).filter(isConversation);
    journals.push(entries);
    if (entries.some(({ type }) => type === 'replace')) break;
  }
  return journals.reverse().flat();
}
