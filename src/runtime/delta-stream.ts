import type { Part } from '../llm/message';
import type { Delta } from '../llm/model';
import type { EventFields, EventType } from './events';
import { type AnswerPlace, PartialOutput } from './partial-output';
import type { Scope } from './scope';

const STREAM_EVENTS: readonly EventType[] = [
  'textDelta',
  'reasoningDelta',
  'toolCallDelta',
  'llmStreamingStarting',
  'llmStreamingCompleted',
];

/** Turns the pieces of one reply into events. */
export class DeltaStream {
  private readonly seen = { text: false, reasoning: false, toolCall: false };
  private readonly prefix: string;
  private closed = false;

  private constructor(
    private readonly step: Scope,
    private readonly ids: EventFields['llmStreamingStarting'],
    private readonly output: PartialOutput | undefined,
  ) {
    // A request that was cut short starts again under the same path, and its text must not join the first attempt's.
    this.prefix = step.past ? `${step.key}@${step.execution.claimedAt}:` : `${step.key}:`;
  }

  /** A stream, if anyone would hear it. Hearing every event does not count, so tracing leaves the wire mode alone. */
  static open(step: Scope, ids: EventFields['llmStreamingStarting'], answer?: AnswerPlace): DeltaStream | undefined {
    const { quiet, agent } = step.frame;
    const partial = answer && (step.execution.watched || agent.listeners.names('partialOutput'));
    const heard = partial || step.execution.watched || STREAM_EVENTS.some((type) => agent.listeners.names(type));
    return heard && !quiet ? new DeltaStream(step, ids, partial ? new PartialOutput(answer) : undefined) : undefined;
  }

  start(): void {
    this.step.emit('llmStreamingStarting', this.ids);
  }

  readonly push = (delta: Delta): void => {
    const { step } = this;
    if (this.closed || step.stopped) return;
    const { text } = delta;
    const partId = this.prefix + delta.index;
    this.seen[delta.type] = true;
    if (delta.type === 'toolCall')
      step.emit('toolCallDelta', { partId, text, toolCallId: delta.id, toolName: delta.name });
    else if (text) step.emit(delta.type === 'text' ? 'textDelta' : 'reasoningDelta', { partId, text });
    const value = this.output?.push(delta);
    if (value !== undefined) step.emit('partialOutput', { partId, value });
  };

  /** Sends whole whatever did not come in pieces, as from a cache or a model that cannot stream. */
  complete(parts: readonly Part[]): void {
    const streamed = { ...this.seen };
    parts.forEach((part, index) => {
      if (part.type === 'toolCall' && !streamed.toolCall) {
        this.push({
          type: 'toolCall',
          index,
          id: part.id,
          name: part.name,
          text: part.invalid?.text ?? JSON.stringify(part.args),
        });
      } else if ((part.type === 'text' || part.type === 'reasoning') && !streamed[part.type]) {
        this.push({ type: part.type, index, text: part.text });
      }
    });
    this.closed = true;
    this.step.emit('llmStreamingCompleted', this.ids);
  }

  fail(error: Error): void {
    this.closed = true;
    this.step.emit('llmStreamingFailed', { ...this.ids, error });
  }
}
