import { HeddleError } from '../../errors/heddle-error';
import type { Message } from '../../llm/message';
import type { Model } from '../../llm/model';

/** What a compression strategy may use. */
export interface Compressor {
  /** About how many tokens the result should take. It is `Infinity` unless the compression is automatic. */
  readonly budget: number;
  /** Has the model summarise messages, however many. `focus` says what the summary is to be about. */
  summarize(messages: readonly Message[], focus?: string): Promise<string>;
}

/**
 * Gives the messages that take the place of a conversation. It is not shown the prompt or the latest calls with their
 * results, which always stay, and it starts again if the process dies inside it.
 */
export type Compression = (
  messages: readonly Message[],
  compressor: Compressor,
) => readonly Message[] | Promise<readonly Message[]>;

export interface CompressOptions {
  /** The model that writes the summaries, if not the agent's. */
  readonly model?: Model | string;
}

/** How an agent compresses its history when that nears the model's context length. */
export interface AutoCompression extends CompressOptions {
  /** `compression.olderTurns()` by default. */
  readonly strategy?: Compression;
  /** The share of the context length at which it happens: 0.8 by default. */
  readonly threshold?: number;
}

/** The model gave no usable summary. The history is as it was. */
export class CompressionError extends HeddleError {
  constructor(why: string) {
    const fix = 'Name a stronger model for it, or use compression.window(), which needs none.';
    super('COMPRESSION', `The history was left as it was, because ${why}. ${fix}`);
  }
}
