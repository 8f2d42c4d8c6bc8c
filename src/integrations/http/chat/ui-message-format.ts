import type { RunEvent } from '../../../runtime/events';
import type { Pending } from '../../../runtime/pending';
import { nestsDeeper } from '../read-json';
import { dataLine, type StreamFormat } from '../stream-tape';
import type { Ending, Frame } from '../tape';

type Chunk = { readonly type: string } & Record<string, unknown>;
type ToolFields = Pick<Pending, 'toolName' | 'toolArgs'> & { readonly toolCallId: string };

/** The client sends a tool's output back with every later message, inside the limit on nesting. */
const MAX_OUTPUT_DEPTH = 32;

/** One reply in the AI SDK's UI message stream. It sees only the events that clients may see. */
export class UiMessageFormat implements StreamFormat {
  readonly headers = { 'x-vercel-ai-ui-message-stream': 'v1' };
  private readonly openParts = new Map<string, 'text' | 'reasoning'>();
  private readonly shownCalls: Set<string>;
  private readonly runningCalls = new Set<string>();
  private inStep = false;
  /** The text of the latest step, to tell whether the output has been shown. */
  private said = '';

  /** With no `messageId` the client keeps or picks the message's id. */
  constructor(
    private readonly runId: string,
    private readonly messageId: string | undefined,
    shownCalls: Iterable<string> = [],
  ) {
    this.shownCalls = new Set(shownCalls);
  }

  open(): string {
    return dataLine({ type: 'start', messageId: this.messageId, messageMetadata: { runId: this.runId } });
  }

  frame({ json }: Frame): string {
    return this.chunksOf(JSON.parse(json) as RunEvent)
      .map(dataLine)
      .join('');
  }

  gap(): string {
    this.said = '';
    return ':\n\n';
  }

  close(ending: Ending): string {
    const chunks = [...this.endParts(), ...this.conclude(ending), ...this.endStep()];
    if (ending.status === 'finished') chunks.push({ type: 'finish', finishReason: 'stop' });
    else if (ending.status === 'waiting') chunks.push({ type: 'finish', finishReason: 'tool-calls' });
    else if (ending.status === 'cancelled') chunks.push({ type: 'abort' });
    else chunks.push({ type: 'error', errorText: ending.error.message });
    return `${chunks.map(dataLine).join('')}data: [DONE]\n\n`;
  }

  private chunksOf(event: RunEvent): Chunk[] {
    switch (event.type) {
      case 'llmStreamingStarting':
        return this.startStep();
      case 'llmStreamingCompleted':
      case 'llmStreamingFailed':
        return this.endParts();
      case 'textDelta':
        this.said += event.text;
        return this.delta('text', event.partId, event.text);
      case 'reasoningDelta':
        return this.delta('reasoning', event.partId, event.text);
      case 'toolCallStarting':
        this.runningCalls.add(event.toolCallId);
        return this.showCall(event);
      case 'toolCallCompleted':
        return this.endCall(event, { type: 'tool-output-available', output: outputOf(event.result) });
      case 'toolCallFailed':
      case 'toolValidationFailed':
        return this.endCall(event, { type: 'tool-output-error', errorText: 'The tool call failed.' });
      case 'toolCallDenied':
        return this.endCall(event, { type: 'tool-output-denied' });
      case 'custom':
        return [{ type: `data-${event.name}`, data: event.data ?? null }];
      default:
        return [];
    }
  }

  private conclude(ending: Ending): Chunk[] {
    if (ending.status === 'waiting') {
      // The client sends approvals once its last step has no unfinished call, and a paused sub-agent is one.
      const step = this.runningCalls.size > 0 ? this.startStep() : [];
      return [...step, ...ending.pending.flatMap((item) => this.ask(item))];
    }
    if (ending.status !== 'finished' || ending.output === undefined) return [];
    const { output } = ending;
    if (typeof output !== 'string') return [{ type: 'data-output', data: output }];
    return this.said.replace(/\s/g, '').includes(output.replace(/\s/g, '')) ? [] : this.say('output', output);
  }

  private ask(item: Pending): Chunk[] {
    const { id, kind, toolCallId = id, question = '', problem } = item;
    if (kind === 'question') return this.say(id, problem ? `${problem}\n${question}` : question);
    return [...this.showCall({ ...item, toolCallId }), { type: 'tool-approval-request', approvalId: id, toolCallId }];
  }

  private showCall({ toolCallId, toolName, toolArgs }: ToolFields): Chunk[] {
    if (this.shownCalls.has(toolCallId)) return [];
    this.shownCalls.add(toolCallId);
    return [{ type: 'tool-input-available', toolCallId, toolName, input: toolArgs }];
  }

  private endCall(call: ToolFields, chunk: Chunk): Chunk[] {
    const chunks = [...this.showCall(call), { ...chunk, toolCallId: call.toolCallId }];
    this.runningCalls.delete(call.toolCallId);
    // Some providers number their calls afresh in each reply.
    this.shownCalls.delete(call.toolCallId);
    return chunks;
  }

  private say(id: string, text: string): Chunk[] {
    return [...this.delta('text', id, text), ...this.endParts()];
  }

  private delta(kind: 'text' | 'reasoning', partId: string, delta: string): Chunk[] {
    const id = `${kind}:${partId}`;
    const start = this.openParts.has(id) ? [] : [{ type: `${kind}-start`, id }];
    this.openParts.set(id, kind);
    return [...start, { type: `${kind}-delta`, id, delta }];
  }

  private endParts(): Chunk[] {
    const chunks = [...this.openParts].map(([id, kind]) => ({ type: `${kind}-end`, id }));
    this.openParts.clear();
    return chunks;
  }

  private startStep(): Chunk[] {
    const chunks = [...this.endStep(), { type: 'start-step' }];
    this.inStep = true;
    this.said = '';
    return chunks;
  }

  private endStep(): Chunk[] {
    const chunks = this.inStep ? [...this.endParts(), { type: 'finish-step' }] : [];
    this.inStep = false;
    return chunks;
  }
}

/** A result is the text that the model got, and a page wants the object that the tool returned. */
function outputOf(result: string | undefined): unknown {
  if (result === undefined) return null;
  try {
    return /^[[{]/.test(result) && !nestsDeeper(result, MAX_OUTPUT_DEPTH) ? (JSON.parse(result) as unknown) : result;
  } catch {
    return result;
  }
}
