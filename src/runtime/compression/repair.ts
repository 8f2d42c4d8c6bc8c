import { type Message, type Part, toolCallsOf, userMessage } from '../../llm/message';

/** Stands first where the cut left a model's turn there, which some providers refuse. */
export const CUT_NOTICE = '[Earlier messages were removed.]';

/**
 * Makes what a strategy gave fit to send: the system messages are there, a call stays only with its result, and
 * reasoning stays or goes with the part that it preceded.
 */
export function repair(original: readonly Message[], given: readonly Message[], next: Message | undefined): Message[] {
  const reasoning = reasoningIn(original);
  const instructions = new Set(given.filter(isSystem).map(contentOf));
  const repaired = original.filter((message) => isSystem(message) && !instructions.has(contentOf(message)));

  given.forEach((message, index) => {
    if (message.role === 'tool') return;
    if (message.role !== 'assistant') return void repaired.push(message);
    const results = resultsAfter(given, index);
    const turn = withParts(message, keptParts(message, results, reasoning));
    if (turn.parts.length > 0) repaired.push(turn);
    const answers = toolCallsOf(turn).map((call) => results.get(call.id)!);
    if (answers.length > 0) repaired.push(withParts(given[index + 1], answers));
  });

  const first = repaired.findIndex((message) => !isSystem(message));
  const opened = original.find((message) => !isSystem(message))?.role === 'user';
  if (opened && (repaired[first] ?? next)?.role === 'assistant') {
    repaired.splice(first < 0 ? repaired.length : first, 0, userMessage(CUT_NOTICE));
  }
  return repaired;
}

export function isSystem(message: Message): boolean {
  return message.role === 'system';
}

function contentOf(message: Message): string {
  return JSON.stringify(message.parts);
}

/** The reasoning that came before each part of a model's turn. */
function reasoningIn(messages: readonly Message[]): Map<Part, Part[]> {
  const before = new Map<Part, Part[]>();
  for (const { role, parts } of messages) {
    let thoughts: Part[] = [];
    for (const part of role === 'assistant' ? parts : []) {
      before.set(part, thoughts);
      if (part.type === 'reasoning') thoughts.push(part);
      else thoughts = [];
    }
  }
  return before;
}

function resultsAfter(messages: readonly Message[], index: number): Map<string, Part> {
  const results = new Map<string, Part>();
  for (let next = index + 1; messages[next]?.role === 'tool'; next++) {
    for (const part of messages[next].parts) if (part.type === 'toolResult') results.set(part.id, part);
  }
  return results;
}

function keptParts(turn: Message, results: Map<string, Part>, reasoning: Map<Part, Part[]>): Part[] {
  const parts: Part[] = [];
  let thoughts: Part[] = [];
  for (const part of turn.parts) {
    if (part.type === 'reasoning') {
      thoughts.push(part);
      continue;
    }
    // A part that the strategy made or copied has only the reasoning that the strategy put before it.
    if (part.type !== 'toolCall' || results.has(part.id)) parts.push(...(reasoning.get(part) ?? thoughts), part);
    thoughts = [];
  }
  return parts;
}

function withParts(message: Message, parts: readonly Part[]): Message {
  const same = parts.length === message.parts.length && parts.every((part, index) => part === message.parts[index]);
  return same ? message : { ...message, parts };
}
