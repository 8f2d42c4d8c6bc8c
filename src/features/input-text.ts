import { type Message, textOf } from '../llm/message';
import { toMessages } from '../runtime/request-model';
import type { RunContext } from '../runtime/run-context';
import { toRequestInput } from '../strategies/basic';

/** An agent's input as text. An agent that takes over a conversation has none, and gets the user's last message. */
export function inputText(input: unknown, ctx: RunContext): string {
  if (input === undefined) return '';
  const given = toMessages(toRequestInput(input));
  const fromUser = ({ role }: Message): boolean => role === 'user';
  const messages = given.length > 0 ? given : ctx.history.messages.filter(fromUser).slice(-1);
  return messages.map(textOf).join('\n');
}
