import type { Usage } from '../../llm/usage';
import type { RunRow, RunView } from '../views/run-view';
import { viewSteps } from '../views/step-view';
import { questionOf } from './ask-person';
import { note, print } from './output';
import { asText, brief, table } from './text';

export function printRuns(runs: readonly RunRow[]): void {
  if (runs.length === 0) return note('There are no such runs.');
  const rows = runs.map((run) => [run.id, run.agent, run.status, timeOf(run.createdAt), brief(run.preview, 40)]);
  print(table([['RUN', 'AGENT', 'STATUS', 'STARTED', 'INPUT'], ...rows]));
}

export function printRun(run: RunView): void {
  const facts = [
    ['Run', run.id],
    ['Agent', run.agent],
    ['Status', run.status],
    ['Session', run.sessionId],
    ['User', run.user],
    ['Started', timeOf(run.createdAt)],
    ['Input', asText(run.input)],
    ['Output', run.output === undefined ? undefined : asText(run.output)],
    ['Error', run.error?.message],
    ...(run.pending ?? []).map((pending) => ['Waits for', `${pending.id}  ${questionOf(pending)}`]),
  ];
  for (const [label = '', value] of facts) {
    // Indented, so that no line of a model's output can pass for one of these facts.
    if (value !== undefined) print(`${label.padEnd(11)}${value.replaceAll('\n', '\n'.padEnd(12))}`);
  }

  const rows = viewSteps(run.steps).map((step) => [
    `${'  '.repeat(step.depth)}${step.kind} ${brief(step.name, 30)}`,
    step.status,
    step.endedAt === undefined ? '' : `${step.endedAt - step.startedAt} ms`,
    tokensOf(step.usage),
    brief(step.summary, 60),
  ]);
  if (rows.length > 0) print(`\n${table([['STEP', 'STATUS', 'TIME', 'TOKENS'], ...rows])}`);
}

function tokensOf({ inputTokens, outputTokens }: Usage): string {
  return inputTokens + outputTokens === 0 ? '' : `${inputTokens} in, ${outputTokens} out`;
}

function timeOf(epochMs: number): string {
  return new Date(epochMs).toISOString().replace(/\.\d+Z$/, 'Z');
}
