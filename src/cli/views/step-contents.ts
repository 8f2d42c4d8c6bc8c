import { toolMessage } from '../../llm/message';
import { isReply } from '../../llm/reply';
import { OWN_CONVERSATION, type Step } from '../../runtime/runs/steps';
import { isObject } from '../../schema/values';
import { QUOTE, stringsIn } from '../../strategies/graph/quotes';

/** A node's value in the journal. */
export function isRoute({ kind, value }: Step): boolean {
  return kind === 'node' && Array.isArray(value) && typeof value[0] === 'string';
}

/** Fills in what the journal stores only once: a node's input, long texts and the results sent. */
export function completeSteps(stored: readonly Step[]): Step[] {
  const byId = new Map(stored.map((step) => [step.id, step]));
  /** By step: the value that its next child starts from. */
  const carried = new Map<string | undefined, unknown>();
  const conversations = new Map<string | undefined, string | undefined>();
  const unsent = new Map<string | undefined, Step[]>();

  return stored.map((original) => {
    const { id, parentId, kind } = original;
    const given = kind === 'agent' ? original.input : carried.get(parentId);
    const step = { ...original, value: unquoted(original.value, given, byId) };
    // A branch may have been given one item of its node's input.
    carried.set(id, kind === 'branch' ? undefined : given);
    if (isRoute(step)) carried.set(parentId, (step.value as unknown[])[1]);
    if (isRoute(step) || (kind === 'node' && step.status !== 'finished')) step.input ??= given;

    const conversation = conversations.get(parentId);
    conversations.set(id, OWN_CONVERSATION.has(kind) ? id : conversation);
    if (kind === 'tool') unsent.get(conversation)?.push(step);
    if (kind !== 'model') return step;
    const results = unsent.get(conversation) ?? [];
    unsent.set(conversation, []);
    const addedNothing = !Array.isArray(step.input) || step.input.length === 0;
    return addedNothing && results.length > 0 ? { ...step, input: [toolMessage(...results.map(resultOf))] } : step;
  });
}

function resultOf({ id, name, value, error }: Step) {
  return { type: 'toolResult', id, name, text: error?.message ?? String(value ?? ''), isError: !!error } as const;
}

/** A graph stores a long text as a pointer to the reply, result or input that holds it. */
function unquoted(value: unknown, input: unknown, steps: ReadonlyMap<string, Step>): unknown {
  if (Array.isArray(value)) return value.map((item) => unquoted(item, input, steps));
  if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return value;
  const pointer = value[QUOTE];
  if (pointer === 'input') return typeof input === 'string' ? input : '(the text that it was given)';
  if (!Array.isArray(pointer)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, unquoted(item, input, steps)]));
  }
  const source = steps.get(pointer[0] as string);
  if (!source) return value;
  return isReply(source.value) ? stringsIn(source.value.parts)[pointer[1] as number] : resultOf(source).text;
}
