import { createParser } from 'eventsource-parser';
import { isObject } from '../../schema/values';
import { type Fields, parseJson } from '../wire/json';
import { Failure, failureOf } from './failure';

/** Builds the result of one attempt from a whole reply, or from the events of a streamed one. */
export interface Reader<Result> {
  whole(reply: Fields): void;
  /** Returns true for the event that ends the stream. */
  event?(event: Fields): boolean;
  /** Throws if the reply was incomplete. */
  result(): Result;
}

const MAX_DOCUMENT = 64 * 2 ** 20;

/** Feeds a successful response to a reader. The first character tells JSON from events: servers mislabel both. */
export class ReplyBody {
  /** The stream's last event has come. */
  finished = false;
  private kind?: 'json' | 'events';
  private document = '';
  private events = 0;
  private readonly parser = createParser({
    maxBufferSize: MAX_DOCUMENT,
    onEvent: ({ event, data }) => this.onEvent(event, data),
    onError: (error) => {
      if (error.type === 'max-buffer-size-exceeded') throw tooLarge();
    },
  });

  constructor(private readonly reader: Reader<unknown>) {}

  /** Returns whether the reply moved on, which a keep-alive does not make it do. */
  write(chunk: string): boolean {
    if (!this.kind) {
      chunk = chunk.trimStart();
      if (!chunk) return false;
      this.kind = this.reader.event && /^[:deir]/.test(chunk) ? 'events' : 'json';
    }
    if (this.kind === 'json') {
      this.document += chunk;
      if (this.document.length > MAX_DOCUMENT) throw tooLarge();
      return false;
    }
    const before = this.events;
    this.parser.feed(chunk);
    return this.events > before;
  }

  end(): void {
    if (this.kind === 'events') this.parser.feed('\n\n');
    else this.reader.whole(decode(this.document));
  }

  private onEvent(name: string | undefined, data: string): void {
    if (this.finished || !data || name === 'ping' || name === 'keepalive') return;
    this.events++;
    if (name === 'error') throw failureOf(parseJson(data) ?? data);
    this.finished = data === '[DONE]' || this.reader.event?.(decode(data)) === true;
  }
}

function decode(source: string): Fields {
  const value = parseJson(source);
  const first: unknown = Array.isArray(value) ? value[0] : value;
  if (isObject(first) && (first.error || first.type === 'error')) throw failureOf(first);
  if (isObject(value)) return value;
  throw new Failure('badResponse', `sent something other than a JSON object: ${source || '(nothing)'}`);
}

function tooLarge(): Failure {
  return new Failure('badResponse', 'sent more than 64 MiB in one piece.', { final: true });
}
