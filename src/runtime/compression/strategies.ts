import { invalidOption } from '../../errors/invalid-option';
import { type Message, textOf, toolCallsOf, userMessage } from '../../llm/message';
import { messageTokens, tokensOf } from './estimate';
import { CUT_NOTICE, isSystem } from './repair';
import type { Compression, Compressor } from './types';

const SUMMARY = 'A summary of the conversation up to here:\n';
/** What `olderTurns` keeps when it is called by hand, with no budget to go by. */
const RECENT_MESSAGES = 6;

type Condense = (older: readonly Message[], compressor: Compressor) => Promise<string>;

const whole: Condense = (older, { summarize }) => summarize(older);

/** The built-in ways to compress a history. */
export const compression = {
  /** Summarises the older messages and keeps the newest as they are: `keep` of them, or half the budget's worth. */
  olderTurns({ keep }: { readonly keep?: number } = {}): Compression {
    if (keep !== undefined) checkCount('olderTurns', keep, 0);
    return (messages, compressor) => {
      const count = keep ?? (compressor.budget === Infinity ? RECENT_MESSAGES : Infinity);
      return summarizeBefore(startOfLast(messages, count, compressor.budget / 2), messages, compressor, whole);
    };
  },

  /** Summarises everything. */
  wholeHistory(): Compression {
    return summarizing(whole);
  },

  /** Summarises the last `count` messages and forgets those before. */
  lastMessages(count: number): Compression {
    checkCount('lastMessages', count, 1);
    return summarizing((older, { summarize }) => summarize(older.slice(startOfLast(older, count))));
  },

  /** Summarises the messages from a time on and forgets those before. */
  since(time: Date | number): Compression {
    if (Number.isNaN(Number(time))) throw invalidOption('compression.since takes a valid Date or epoch milliseconds.');
    return summarizing((older, { summarize }) => {
      const first = older.findIndex(({ at = 0 }) => at >= Number(time));
      return summarize(first < 0 ? [] : older.slice(startOfTurn(older, first)));
    });
  },

  /** Summarises each `size` messages on their own, which keeps more detail. */
  chunked(size: number): Compression {
    checkCount('chunked', size, 1);
    return summarizing(async (older, { summarize }) => {
      const summaries: string[] = [];
      for (let start = 0, end = size; start < older.length; start = end, end += size) {
        if (older[end]?.role === 'tool') end++;
        summaries.push(await summarize(older.slice(start, end)));
      }
      return summaries.join('\n\n');
    });
  },

  /** Keeps only the facts about some concepts, given as `{ name: 'what to look for' }`. */
  facts(concepts: Readonly<Record<string, string>>): Compression {
    const wanted = Object.entries(concepts);
    if (wanted.length === 0) {
      throw invalidOption("compression.facts needs a concept, as in { diet: 'What the user eats' }.");
    }
    return summarizing(async (older, { summarize }) => {
      const found: string[] = [];
      for (const [name, description] of wanted) {
        const focus = `List only the facts about "${name}", one a line, or "None known". Look for: ${description}`;
        found.push(`Facts about ${name}:\n${await summarize(older, focus)}`);
      }
      return found.join('\n\n');
    });
  },

  /** Keeps the last `count` messages and the request under way, and asks no model. */
  window(count: number): Compression {
    checkCount('window', count, 1);
    return (messages, { budget }) => {
      const cut = Math.min(startOfLast(messages, count, budget), startOfUnanswered(messages));
      const request = requestUnderWay(messages);
      return messages.filter((message, index) => index >= cut || isSystem(message) || message === request);
    };
  },
};

function summarizing(condense: Condense): Compression {
  return (messages, compressor) => summarizeBefore(messages.length, messages, compressor, condense);
}

/** The system messages, the first request and the one under way, then a summary, then the messages from `cut` on. */
async function summarizeBefore(
  cut: number,
  messages: readonly Message[],
  compressor: Compressor,
  condense: Condense,
): Promise<readonly Message[]> {
  const older = messages.slice(0, Math.min(cut, startOfUnanswered(messages)));
  const first = messages.find(isRequest);
  const current = requestUnderWay(messages);
  // A long first message is what a later compression could not otherwise get rid of.
  const keepsFirst = first && tokensOf([first]) <= compressor.budget / 4;
  const kept = older.filter((message) => isSystem(message) || message === current || (keepsFirst && message === first));
  if (kept.length === older.length) return messages;
  const summary = await condense(
    older.filter((message) => !isSystem(message)),
    compressor,
  );
  return [...kept, ...(summary ? [userMessage(SUMMARY + summary)] : []), ...messages.slice(older.length)];
}

function isRequest(message: Message): boolean {
  return message.role === 'user' && !textOf(message).startsWith(SUMMARY) && textOf(message) !== CUT_NOTICE;
}

/** The user's last message, unless the model has given its answer to it. */
function requestUnderWay(messages: readonly Message[]): Message | undefined {
  const isAnswer = (message: Message): boolean => message.role === 'assistant' && toolCallsOf(message).length === 0;
  const last = messages.findLast((message) => isRequest(message) || isAnswer(message));
  return last?.role === 'user' ? last : undefined;
}

/** Where the messages at the end begin that no reply follows. */
function startOfUnanswered(messages: readonly Message[]): number {
  return messages.findLastIndex((message) => !isRequest(message) && !isSystem(message)) + 1;
}

/** Where the last `count` messages begin. A call comes along with its result, unless the two exceed `tokens`. */
function startOfLast(messages: readonly Message[], count: number, tokens = Infinity): number {
  let start = messages.length;
  while (start > 0 && messages.length - start < count) {
    const turn = startOfTurn(messages, start - 1);
    for (let index = turn; index < start; index++) tokens -= messageTokens(messages[index]);
    if (tokens < 0) break;
    start = turn;
  }
  return start;
}

function startOfTurn(messages: readonly Message[], index: number): number {
  return index > 0 && messages[index].role === 'tool' ? index - 1 : index;
}

function checkCount(strategy: string, count: number, least: number): void {
  if (Number.isInteger(count) && count >= least) return;
  throw invalidOption(`compression.${strategy} takes a whole number of messages, ${least} or more, not ${count}.`);
}
