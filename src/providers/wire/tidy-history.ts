import { createHash } from 'node:crypto';
import type { Message, Part, ToolCallPart, ToolResult } from '../../llm/message';
import type { Profile } from '../profile';
import { type Cleaned, cleanMessage, retell, say } from './clean-message';
import { memoize } from './json';

/** A history that is valid for one model: it starts and ends on the user's side, and every call has its one result. */
export interface History {
  readonly system: string;
  readonly turns: readonly Message[];
}

const BEGIN: Message = { role: 'user', parts: [say('Begin.')] };
const CONTINUE: Message = { role: 'user', parts: [say('Continue.')] };
const NOTED: Message = { role: 'assistant', parts: [say('Noted.')] };

const asUserTurn = memoize(({ parts }: Message): Message => ({
  role: 'user',
  parts: [say('[System message]'), ...parts],
}));

/** A turn that needs no repair keeps its identity from request to request, and with it the JSON written for it. */
export function historyTidier(profile: Profile): (messages: readonly Message[]) => History {
  const clean = memoize((message: Message) => cleanMessage(profile, message));
  const hasValidIds = memoize(({ calls }: Cleaned) => calls.every((call) => profile.callId.test(call.id)));

  return (messages) => {
    const cleaned = messages.map(clean);
    const system: string[] = [];
    const turns = new Turns(profile);
    const used = new Set<string>();

    for (let at = 0; at < cleaned.length; at++) {
      const { turn, calls, results } = cleaned[at];
      if (turn && calls.length > 0) {
        let end = at + 1;
        while (end < cleaned.length && cleaned[end].turn?.role !== 'assistant') end++;
        const next = cleaned.slice(at + 1, end);
        const ids = calls.map((call) =>
          claimId(call.id, hasValidIds(cleaned[at]) || profile.callId.test(call.id), used),
        );
        addExchange(turns, turn, calls, ids, next);
        at = end - 1;
        continue;
      }
      if (results) turns.add({ role: 'user', parts: results.parts.flatMap(retell) });
      if (turn?.role === 'system' && turns.isEmpty() && turn.parts.every((part) => part.type === 'text')) {
        system.push(...turn.parts.map((part) => part.text));
      } else if (turn) turns.add(turn);
    }
    return { system: system.join('\n\n'), turns: turns.close() };
  };
}

/** Keeps an id, or makes one from it and its position that every provider takes, the same in every later request. */
function claimId(id: string, valid: boolean, used: Set<string>): string {
  while (!valid || used.has(id)) {
    id = createHash('sha256').update(`${used.size}:${id}`).digest('hex').slice(0, 9);
    valid = true;
  }
  used.add(id);
  return id;
}

/** Adds calls, then one result for each in order, then whatever else came before the next assistant turn. */
function addExchange(
  turns: Turns,
  turn: Message,
  calls: readonly ToolCallPart[],
  ids: string[],
  next: Cleaned[],
): void {
  const first = next[0]?.results;
  const sound =
    first?.parts.length === calls.length &&
    calls.every((call, index) => call.id === ids[index] && call.id === first.parts[index].id) &&
    next.every(({ results }, index) => index === 0 || !results);

  if (sound) {
    turns.add(turn);
    turns.add(first);
  } else {
    const waiting = new Map<string, ToolResult[]>();
    for (const result of next.flatMap(({ results }): readonly ToolResult[] => results?.parts ?? [])) {
      if (!waiting.get(result.id)?.push(result)) waiting.set(result.id, [result]);
    }
    const answers = calls.map((call, index) => ({
      ...(waiting.get(call.id)?.shift() ?? missing(call)),
      id: ids[index],
    }));
    let index = 0;
    turns.add({
      ...turn,
      parts: turn.parts.map((part) => (part.type === 'toolCall' ? { ...part, id: ids[index++] } : part)),
    });
    turns.add({ role: 'tool', parts: answers });
    const orphans = [...waiting.values()].flat();
    if (orphans.length > 0) turns.add({ role: 'user', parts: orphans.flatMap(retell) });
  }
  for (const later of next) if (later.turn) turns.add(later.turn);
}

function missing({ id, name }: ToolCallPart): ToolResult {
  return { type: 'toolResult', id, name, text: 'No result was recorded for this call.', isError: true };
}

/** Keeps roles in an order that the model accepts. */
class Turns {
  private readonly all: Message[] = [];
  /** The parts of the last turn, when it was made here by joining user turns. */
  private joined?: Part[];

  constructor(private readonly profile: Profile) {}

  isEmpty(): boolean {
    return this.all.length === 0;
  }

  add(turn: Message): void {
    const { order } = this.profile;
    const last = this.all.at(-1);
    if (turn.role === 'system' && (order !== 'free' || turn.parts.some((part) => part.type !== 'text')))
      turn = asUserTurn(turn);

    if (turn.role === 'user' && last?.role === 'user' && order !== 'free') {
      if (last.parts !== this.joined)
        this.all[this.all.length - 1] = { role: 'user', parts: (this.joined = [...last.parts]) };
      for (const part of turn.parts) this.joined.push(part);
      return;
    }
    if (turn.role === 'assistant') this.handOver();
    if (turn.role === 'user' && last?.role === 'tool' && order === 'mistral') this.all.push(NOTED);
    this.all.push(turn);
  }

  close(): Message[] {
    this.handOver();
    return this.all;
  }

  /** Makes it the assistant's turn to speak. */
  private handOver(): void {
    if (this.isEmpty()) this.all.push(BEGIN);
    else if (this.all.at(-1)?.role === 'assistant') this.all.push(CONTINUE);
  }
}
