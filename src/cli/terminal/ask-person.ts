import { HeddleError } from '../../errors/heddle-error';
import type { Pending } from '../../runtime/pending';
import type { Run } from '../../runtime/runs/run';
import { note } from './output';
import type { Prompter } from './prompter';
import { json } from './text';
import { typedAnswer } from './typed-value';

/** The arguments are shown whole: nobody can approve what they have not seen. */
export function questionOf({ kind, toolName, toolArgs, question, problem }: Pending): string {
  if (kind === 'approval') return `Approve ${toolName} ${json(toolArgs)}?`;
  return problem ? `${question} (The last answer was turned down: ${problem})` : `${question}`;
}

/** Asks until the run takes an answer. False if the person left without giving one. */
export async function askPerson(run: Run, pending: Pending, prompter: Prompter): Promise<boolean> {
  note(`? ${questionOf(pending)}`, 'yellow');
  for (;;) {
    const line = await prompter.ask(`  ${hintFor(pending)} `, 'bold');
    if (line === undefined) return false;
    try {
      await run.answer(pending.id, typedAnswer(pending.kind === 'approval' ? line || 'no' : line, pending));
      return true;
    } catch (error) {
      if (!(error instanceof HeddleError) || !['USAGE', 'INVALID_VALUE', 'NOT_PENDING'].includes(error.code))
        throw error;
      note(`  ${error.message}`, 'red');
      // It expired, or someone else has answered.
      if (error.code === 'NOT_PENDING') return true;
    }
  }
}

function hintFor({ kind, schema }: Pending): string {
  if (kind === 'approval') return '[y/N]';
  if (schema.type === 'boolean') return '[y/n]';
  if (Array.isArray(schema.enum)) return `${json(schema.enum)}>`;
  return schema.type === 'string' ? '>' : `JSON for ${json(schema)}>`;
}
