import { eventToJson } from '../../runtime/event-json';
import type { RunEvent } from '../../runtime/events';
import type { Outcome } from '../../runtime/runs/outcome';
import type { Run } from '../../runtime/runs/run';
import { questionOf } from './ask-person';
import { note, print, printJson, type Style } from './output';
import { asText, brief, plain } from './text';

/** Shows one run as it goes. */
export interface Printer {
  event(event: RunEvent): void;
  outcome(run: Run, outcome: Outcome): void;
}

/** A line for each event, and a last one for the outcome. */
export const jsonPrinter: Printer = {
  event: (event) => printJson(JSON.parse(eventToJson(event))),
  outcome: ({ id, sessionId }, outcome) => printJson({ type: 'outcome', runId: id, sessionId, ...outcome }),
};

/** Text streams to a terminal. A pipe gets only the output, since a model's other words are not the result. */
export class TextPrinter implements Printer {
  private partId = '';
  private streamed = '';
  private midLine = false;

  event(event: RunEvent): void {
    if (event.type === 'textDelta') return this.stream(event.partId, event.text);
    const line = lineFor(event);
    if (line || event.type === 'agentClosing') this.endLine();
    if (line) note(`  ${line[0]}`, line[1]);
  }

  outcome(run: Run, outcome: Outcome): void {
    this.endLine();
    if (outcome.status === 'failed') note(`Run ${run.id} failed: ${outcome.error.message}`, 'red');
    else if (outcome.status === 'cancelled') note(`Run ${run.id} was cancelled.`, 'yellow');
    else if (outcome.status === 'waiting') {
      note(`Run ${run.id} is waiting for a person:`, 'yellow');
      for (const pending of outcome.pending) note(`  ${pending.id}  ${questionOf(pending)}`);
    } else if (outcome.output !== undefined && (outcome.output !== this.streamed || !process.stdout.isTTY)) {
      print(asText(outcome.output, 2));
    }
  }

  private stream(partId: string, text: string): void {
    if (!process.stdout.isTTY) return;
    if (partId !== this.partId) {
      this.endLine();
      this.partId = partId;
      this.streamed = '';
    }
    this.streamed += text;
    this.midLine = !text.endsWith('\n');
    process.stdout.write(plain(text));
  }

  private endLine(): void {
    if (this.midLine) process.stdout.write('\n');
    this.midLine = false;
  }
}

function lineFor(event: RunEvent): readonly [string, Style] | undefined {
  switch (event.type) {
    case 'toolCallStarting':
      return [`→ ${event.toolName} ${brief(event.toolArgs)}`, 'cyan'];
    case 'toolCallCompleted':
      return [`← ${brief(event.result)}`, 'dim'];
    case 'toolCallFailed':
      return [`✗ ${event.toolName}: ${brief(event.error.message)}`, 'red'];
    case 'toolValidationFailed':
      return [`✗ ${brief(event.toolName)}: ${brief(event.message)}`, 'red'];
    case 'toolCallDenied':
      return [`✗ ${event.toolName} was denied`, 'yellow'];
    case 'nodeExecutionStarting':
      return [`• ${[...event.path, event.node].join(' / ')}`, 'dim'];
    case 'planCreationCompleted':
      return [`plan: ${brief(event.plan.actions.join(' → '), 400)}`, 'cyan'];
    case 'stepExecutionStarting':
      return [`• ${brief(event.action)}`, 'dim'];
    case 'actionSetAside':
      return [`✗ ${event.action} ${brief(event.why)}`, 'yellow'];
    default:
      return undefined;
  }
}
