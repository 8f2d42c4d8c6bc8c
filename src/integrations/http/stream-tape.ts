import { toJson } from '../../tools/render-result';
import type { Ending, Frame, Tape } from './tape';

/** Turns a tape into the text of one kind of event stream. */
export interface StreamFormat {
  readonly headers?: Record<string, string>;
  open(): string;
  frame(frame: Frame): string;
  /** Some events were dropped before this reader got to them. */
  gap(): string;
  close(ending: Ending, lastId: number): string;
}

/** What a stream is made from. A run that came to rest unrecorded has an ending and no tape. */
export interface Source {
  readonly runId: string;
  readonly tape?: Tape;
  /** In place of the tape's, where the store knows better. */
  readonly ending?: Ending;
  readonly after: number;
}

/** Proxies drop a connection that is silent for long. */
const HEARTBEAT_MS = 15_000;

/** Server-sent events until the run comes to rest. Nothing is made before the client is ready for it. */
export function streamTape({ runId, tape, ending, after }: Source, format: StreamFormat): Response {
  const firstEnding = tape?.ending;
  let opened = false;
  let ended = false;
  let stopWaiting = (): void => {};

  const read = (): string => {
    let text = opened ? '' : format.open();
    opened = true;
    if (tape && after < tape.droppedId) [text, after] = [text + format.gap(), tape.droppedId];
    for (const frame of tape?.after(after) ?? []) [text, after] = [text + format.frame(frame), frame.id];
    if (tape && (tape.recording > 0 || after < tape.lastId)) return text;
    ended = true;
    if (tape) tape.delivered = true;
    // The run may have been answered, and come to rest again, while this reader was catching up.
    const known = tape?.ending === firstEnding ? ending : undefined;
    return text + format.close(known ?? tape!.ending!, after);
  };

  const change = (): Promise<string> =>
    new Promise((resolve) => {
      // Waiting out the turn lets a burst of events leave in one write.
      let soon: NodeJS.Immediate | undefined;
      const finish = (text: string): void => {
        stopWaiting();
        resolve(text);
      };
      const unwatch = tape!.watch(() => (soon ??= setImmediate(finish, '')));
      const heartbeat = setTimeout(finish, HEARTBEAT_MS, ':\n\n').unref();
      stopWaiting = () => {
        unwatch();
        clearTimeout(heartbeat);
        clearImmediate(soon);
      };
    });

  const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
    let text = read();
    while (text === '' && !ended) text = (after < tape!.lastId ? '' : await change()) || read();
    controller.enqueue(Buffer.from(text));
    if (ended) controller.close();
  };
  return new Response(new ReadableStream({ pull, cancel: () => stopWaiting() }, { highWaterMark: 0 }), {
    headers: {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
      'heddle-run-id': runId,
      ...format.headers,
    },
  });
}

/** JSON holds no line break, so no text can end the frame or forge another. */
export function dataLine(value: unknown): string {
  return `data: ${JSON.stringify(value, toJson)}\n\n`;
}
