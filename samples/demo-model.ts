import { setTimeout as sleep } from 'node:timers/promises';
import { type Model, type ModelRequest, textOf, type ToolResult } from 'heddle';
import { mockModel } from 'heddle/testing';

/** Where a conversation stands: what was last asked, and the result of the call that has been made for it, if any. */
interface Turn {
  readonly asked: string;
  readonly result?: ToolResult;
}

const calling = (name: string, args: object) => ({ toolCalls: [{ name, args }] });

/** Plays a part for each sample agent, whatever is typed, at about the pace of a real model. */
export function demoModel(): Model {
  const script = mockModel(reply, { record: false });
  return {
    provider: 'scripted',
    id: 'demo',
    capabilities: script.capabilities,
    async generate(request) {
      await sleep(250, undefined, { signal: request.signal });
      const { parts } = await script.generate({ ...request, onDelta: undefined });
      for (const word of textOf({ role: 'assistant', parts }).match(/\s*\S+/g) ?? []) {
        request.onDelta?.({ type: 'text', index: 0, text: word });
        await sleep(15, undefined, { signal: request.signal });
      }
      return {
        parts,
        usage: { inputTokens: tokensIn([request.messages, request.tools]), outputTokens: tokensIn(parts) },
      };
    },
  };
}

function reply({ messages, tools, output }: ModelRequest) {
  const turn = {
    asked: textOf(messages.findLast(({ role }) => role === 'user')!),
    result: messages.at(-1)?.parts.find((part) => part.type === 'toolResult'),
  };
  const offers = (name: string) => tools.some((tool) => tool.name === name);
  const wants = (field: string) => JSON.stringify(output?.schema ?? {}).includes(`"${field}"`);

  if (offers('refund')) return support(turn);
  if (offers('likeDog')) return teacher(turn);
  if (offers('search'))
    return turn.result ? 'Refunds are given within 30 days.' : calling('search', { word: 'refund' });
  if (offers('write')) return writer(turn);
  if (offers('read')) return checker(turn);
  if (wants('steps')) return { json: { steps: ['Write the page "Refunds"'] } };
  if (wants('badRelease')) return { json: { cause: 'Release 42 broke priceOf.', badRelease: true } };
  return 'I am a script. Set HEDDLE_MODEL to provider/id for a real model.';
}

function support({ asked, result }: Turn) {
  if (!result) return calling('find', { id: /\d+/.exec(asked)?.[0] ?? '7' });
  if (result.isError) return `Sorry, I could not do that. ${result.text}`;
  if (result.name === 'refund') return `${result.text} Sorry for the trouble.`;
  const { id, item, status, cents } = JSON.parse(result.text) as Record<string, string | number>;
  if (/refund|money|crack|broke|damage/i.test(asked)) return calling('refund', { orderId: id, cents });
  return `Order ${id}, the ${item}, is ${status}. Ask me for a refund to see an approval.`;
}

function teacher({ asked, result }: Turn) {
  const name = /(?<=\s)\p{Lu}\p{Ll}+/u.exec(asked)?.[0] ?? 'Bob';
  if (!result) return calling('likeDog', { name });
  return result.text === 'true' ? `${name} likes dogs, so start with "Hound Dog".` : `Start ${name} on "The Lovecats".`;
}

/** Gets the page wrong at first, so that the graph takes its loop. */
function writer({ asked, result }: Turn) {
  const corrected = asked.includes('30 days');
  if (result) return corrected ? 'The Refunds page now gives the limit of 30 days.' : 'I wrote the page.';
  return calling('write', { title: 'Refunds', text: `We give refunds${corrected ? ' within 30 days' : ''}.` });
}

function checker({ result }: Turn) {
  if (!result) return calling('read', { title: 'Refunds' });
  const passed = result.text.includes('30 days');
  return { json: { passed, feedback: passed ? 'It matches the policy.' : 'Add the limit of 30 days.' } };
}

function tokensIn(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / 4);
}
