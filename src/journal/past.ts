import type { Entry } from './entry';
import { StoreError } from './store-errors';

/** An entry with its position in the journal. */
export interface Numbered {
  readonly entry: Entry;
  readonly seq: number;
}

/** A step as the journal has it. */
export interface Past {
  readonly key: string;
  /** `kind:name`. */
  readonly name: string;
  readonly opened: Numbered;
  readonly children: Past[];
  /** The changes made by the step's own body. */
  readonly changes: Numbered[];
  /** Code that is not idempotent began in it. */
  begun: boolean;
  end?: Numbered;
  /** It followed a failure that has been retried, so the code need not come this way again. */
  optional?: boolean;
}

/** Turns a journal into the tree of its steps, and returns the root. */
export function readPast(entries: readonly Entry[]): Past {
  const origin: Entry = { type: 'start', key: '', name: '', data: '', depth: -1, at: 0 };
  const root = opened({ entry: origin, seq: -1 });
  const steps = new Map([['', root]]);

  entries.forEach((entry, seq) => {
    let step = steps.get(entry.key);
    if (!step && (entry.type === 'start' || entry.type === 'begin')) {
      const parent = steps.get(entry.key.slice(0, Math.max(0, entry.key.lastIndexOf('.'))));
      if (parent) {
        parent.children.push((step = opened({ entry, seq })));
        steps.set(entry.key, step);
      }
    }
    if (!step)
      throw new StoreError(`The journal is damaged: entry ${seq} belongs to step ${entry.key}, which never started.`);

    switch (entry.type) {
      case 'start':
      case 'effect':
      case 'fork':
      case 'resume':
      case 'charge':
        break;
      case 'begin':
        step.begun = true;
        break;
      case 'retry':
        reopenFailures(root);
        break;
      case 'done':
      case 'fail':
      case 'reply':
      case 'result':
        step.end = { entry, seq };
        break;
      case 'append':
      case 'replace':
      case 'set':
        step.changes.push({ entry, seq });
        break;
      default:
        throw new StoreError(
          `The journal is damaged: entry ${seq} has the unknown type ${JSON.stringify(entry.type)}.`,
        );
    }
  });
  return root;
}

export function kindOf(step: Past): string {
  return step.name.slice(0, step.name.indexOf(':'));
}

/** Every change made in these steps or below them, in commit order. */
export function changesWithin(steps: readonly Past[], own: readonly Numbered[] = []): Numbered[] {
  const changes = [...own];
  const collect = (step: Past): void => {
    for (const change of step.changes) changes.push(change);
    step.children.forEach(collect);
    if (step.end && step.end.entry.depth >= 0) changes.push(step.end);
  };
  steps.forEach(collect);
  return changes.sort((a, b) => a.seq - b.seq);
}

function opened(first: Numbered): Past {
  return { key: first.entry.key, name: first.entry.name, opened: first, children: [], changes: [], begun: false };
}

/** Forgets the failures that ended the run. One that the code caught and went on from stays as it was. */
function reopenFailures(step: Past, error?: string): void {
  const lastStart = step.children.at(-1)?.opened.seq ?? 0;
  const culprit = step.children.findLast(({ end }) => end?.entry.type === 'fail' && end.entry.data === error)?.end;

  for (const child of step.children) {
    const { end } = child;
    if (culprit && child.opened.seq > culprit.seq) child.optional = true;
    const fatal = end?.entry.type === 'fail' && (end === culprit || end.seq > lastStart);
    const aborted = !end && error !== undefined;
    if (!fatal && !aborted) continue;
    // A tool that was cut short keeps its unknown outcome: nobody asked for it to run twice.
    if (fatal || kindOf(child) !== 'tool') child.begun = false;
    child.end = undefined;
    reopenFailures(child, end?.entry.data ?? error);
  }
}
