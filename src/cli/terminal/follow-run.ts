import type { Outcome } from '../../runtime/runs/outcome';
import type { Run } from '../../runtime/runs/run';
import { EXIT } from '../command';
import { askPerson } from './ask-person';
import { jsonPrinter, TextPrinter } from './printer';
import type { Prompter } from './prompter';

export interface Following {
  readonly json?: boolean;
  /** Without one, a run that needs a person is left waiting. */
  readonly prompter?: Prompter;
  /** Cancels a run that is under way. One that waits is left as it is. */
  readonly signal: AbortSignal;
}

/** Shows a run, asking for what it needs, until it ends or nobody answers. Gives the exit code. */
export async function followRun(run: Run, { json, prompter, signal }: Following): Promise<number> {
  const printer = json ? jsonPrinter : new TextPrinter();
  // A failure to cancel is a failure of the store, which the events report.
  const cancel = (): void => void run.cancel().catch(() => {});
  let outcome: Outcome;
  do {
    signal.addEventListener('abort', cancel);
    if (signal.aborted) cancel();
    for await (const event of run.events()) printer.event(event);
    signal.removeEventListener('abort', cancel);
    outcome = await run.outcome();
  } while (outcome.status === 'waiting' && prompter && (await askPerson(run, outcome.pending[0], prompter)));

  printer.outcome(run, outcome);
  if (signal.aborted) return EXIT.interrupted;
  if (outcome.status === 'finished') return EXIT.ok;
  return outcome.status === 'waiting' ? EXIT.waiting : EXIT.failed;
}
