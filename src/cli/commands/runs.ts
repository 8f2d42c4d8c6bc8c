import type { HeddleApp } from '../../app/heddle-app';
import { HeddleError } from '../../errors/heddle-error';
import type { Pending } from '../../runtime/pending';
import type { Run } from '../../runtime/runs/run';
import { type Command, EXIT, type Flags, UsageError, wholeNumber } from '../command';
import { type AppSource, isFile, loadApp } from '../load/load-app';
import { withRunningApp, withStoredRuns } from '../load/use-app';
import { questionOf } from '../terminal/ask-person';
import { followRun } from '../terminal/follow-run';
import { interruption } from '../terminal/interruption';
import { print, printJson } from '../terminal/output';
import { printRun, printRuns } from '../terminal/print-runs';
import { Prompter } from '../terminal/prompter';
import { typedAnswer } from '../terminal/typed-value';
import { listRuns, STATUSES, viewRun } from '../views/run-view';

type Action = (source: AppSource, args: readonly string[], flags: Flags) => Promise<number>;

const ACTIONS = new Map<string, { readonly takes: readonly string[]; readonly act: Action }>([
  ['list', { takes: [], act: list }],
  ['show', { takes: ['RUN'], act: show }],
  ['answer', { takes: ['RUN', 'ANSWER'], act: answer }],
  ['cancel', { takes: ['RUN'], act: cancel }],
  ['retry', { takes: ['RUN'], act: (source, [id], flags) => setGoing(source, id, flags, (run) => run.retry()) }],
]);

export const runs: Command = {
  usage: [...ACTIONS].map(([name, { takes }]) => ['APP', name === 'list' ? '[list]' : name, ...takes].join(' ')),
  summary: 'List, show, answer, cancel and retry stored runs',
  flags: ['store', 'status', 'agent', 'session', 'user', 'limit', 'pending', 'reason', 'detach', 'model', 'json'],
  arity: [1, 4],

  async run([file, name = 'list', ...args], flags) {
    const action = ACTIONS.get(name);
    if (!action) throw new UsageError(`After APP comes one of ${[...ACTIONS.keys()].join(', ')}, not "${name}".`);
    if (args.length !== action.takes.length) {
      throw new UsageError(`Write it as: heddle runs APP ${[name, ...action.takes].join(' ')}`);
    }
    if (flags.store && !isFile(flags.store)) throw new UsageError(`There is no store at ${flags.store}.`);
    const source = await loadApp(file, flags);
    if (!source.options.store?.durable) {
      throw new UsageError('The app keeps its runs in memory. Pass --store FILE, or export `options = { store }`.');
    }
    return action.act(source, args, flags);
  },
};

async function list(source: AppSource, _args: readonly string[], flags: Flags): Promise<number> {
  const status = STATUSES.find((each) => each === flags.status);
  if (flags.status && !status) throw new UsageError(`--status takes one of: ${STATUSES.join(', ')}.`);
  const limit = wholeNumber('limit', flags.limit ?? '20', 1, 100_000);
  const filter = { status, limit, agent: flags.agent, sessionId: flags.session, user: flags.user };
  const rows = await withStoredRuns(source, (app) => listRuns(app, filter));
  (flags.json ? printJson : printRuns)(rows);
  return EXIT.ok;
}

async function show(source: AppSource, [id]: readonly string[], flags: Flags): Promise<number> {
  const view = await withStoredRuns(source, (app) => viewRun(app, id));
  (flags.json ? printJson : printRun)(view);
  return EXIT.ok;
}

function cancel(source: AppSource, [id]: readonly string[], flags: Flags): Promise<number> {
  return withStoredRuns(source, async (app) => {
    const run = await app.findRun(id);
    await run.cancel();
    await printStatus(run, flags);
    return (await run.status()) === 'cancelled' ? EXIT.ok : EXIT.failed;
  });
}

function answer(source: AppSource, [id, text]: readonly string[], flags: Flags): Promise<number> {
  return setGoing(source, id, flags, async (run) => {
    const pending = await choosePending(run, flags.pending);
    await run.answer(pending.id, typedAnswer(text, pending, flags.reason));
  });
}

/** Changes a run so that it goes on, here unless `--detach` leaves that to the app's own processes. */
function setGoing(source: AppSource, id: string, flags: Flags, change: (run: Run) => Promise<void>): Promise<number> {
  const use = async (app: HeddleApp): Promise<number> => {
    const run = await app.findRun(id);
    await change(run);
    if (flags.detach) return printStatus(run, flags).then(() => EXIT.ok);
    const signal = interruption();
    const prompter = process.stdin.isTTY && !flags.json ? new Prompter(signal) : undefined;
    return followRun(run, { json: flags.json, prompter, signal });
  };
  return flags.detach ? withStoredRuns(source, use) : withRunningApp(source, use);
}

async function choosePending(run: Run, id: string | undefined): Promise<Pending> {
  const open = await run.pending();
  if (open.length === 0) {
    throw new HeddleError('NOT_PENDING', `Run ${run.id} is ${await run.status()}, and waits for no answer.`);
  }
  const chosen = id === undefined && open.length === 1 ? open[0] : open.find((pending) => pending.id === id);
  if (chosen) return chosen;
  const items = open.map((pending) => `  ${pending.id}  ${questionOf(pending)}`);
  throw new UsageError(`Pass --pending with the id of the item to answer:\n${items.join('\n')}`);
}

async function printStatus(run: Run, flags: Flags): Promise<void> {
  const status = await run.status();
  if (flags.json) printJson({ id: run.id, status });
  else print(`Run ${run.id} is ${status}.`);
}
