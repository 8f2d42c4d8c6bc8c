import type { MessageCreateParamsBase, OutputConfig, ToolChoice } from '@anthropic-ai/sdk/resources/messages/messages';
import { toolCallsOf } from '../../llm/message';
import type { ToolSpec } from '../../llm/model';
import type { Effort, Profile } from '../profile';
import { fields, memoize, toBody, toJson, withExtras } from '../wire/json';
import { type Plan, withOutputInWords } from '../wire/plan';
import type { Protocol } from '../wire/protocol';
import { portableSchema } from '../wire/schemas';
import { anthropicStrict } from '../wire/strict-schema';
import { CACHE_MARK, digest, type Encoded, encodeBoundTurn, encodeTurn, markForCache } from './anthropic-messages';
import { AnthropicReader } from './anthropic-reader';

const ANSWER_TOKENS = 16_384;
// A longer reply can outlast an idle connection, so the API wants it streamed.
const MOST_UNSTREAMED_TOKENS = 21_333;
const BUDGETS: Record<Effort, number> = { none: 0, minimal: 1024, low: 2048, medium: 4096, high: 16_384, max: 30_000 };

const encodeTools = memoize((tools: readonly ToolSpec[]) => {
  const json = toJson(
    tools.map(({ name, description, parameters }) => {
      return { name, description: description || undefined, input_schema: portableSchema(parameters) };
    }),
  );
  return { json, digest: digest(json) };
});

/** Anthropic's Messages API. */
export function protocol(profile: Profile): Protocol {
  return (plan) => {
    const schema = plan.output && anthropicStrict(plan.output.schema);
    const unenforced = !schema && profile.outputWithTools ? plan.output : undefined;
    const system = unenforced ? withOutputInWords(plan.system, unenforced.schema) : plan.system;
    const offered = plan.tools.length > 0 ? plan.tools : toolsInHistory(plan);
    const tools = offered.length > 0 ? encodeTools(offered) : undefined;

    let prefix = profile.boundThinking ? digest(system, tools?.digest ?? '') : undefined;
    const turns = plan.turns.map((turn) => {
      if (prefix === undefined) return encodeTurn(turn);
      const link = encodeBoundTurn(turn, prefix);
      prefix = link.after;
      return link;
    });

    const { thinking, effort, max_tokens } = thinkingOf(plan, profile, turns);
    // Claude takes one of the two, and neither while it thinks.
    const sampling = plan.temperature === undefined ? { top_p: plan.topP } : { temperature: plan.temperature };
    const thinks = Boolean(thinking ?? plan.extras?.thinking);
    const settings: Partial<MessageCreateParamsBase> = {
      model: profile.id,
      max_tokens,
      stream: plan.stream ?? (max_tokens > MOST_UNSTREAMED_TOKENS || undefined),
      stop_sequences: plan.stop,
      tool_choice: tools && choiceOf(plan),
      thinking,
      output_config:
        schema || effort ? { effort, format: schema ? { type: 'json_schema', schema } : undefined } : undefined,
      ...(!thinks && sampling),
    };

    const caches = !('cache_control' in fields(plan.extras));
    const mark = caches ? CACHE_MARK : '';
    const messages = turns.map((turn) => turn.json);
    // One mark writes the whole prompt to the cache. The other is where the last request ended, and reads that.
    const previous = plan.turns.findLastIndex((turn) => turn.role === 'assistant') - 1;
    for (const at of caches ? [previous, messages.length - 1] : [])
      if (at >= 0) messages[at] = markForCache(messages[at]);
    return {
      path: '/v1/messages',
      body: toBody(withExtras(settings, plan.extras), {
        tools: tools && `${tools.json.slice(0, -2)}${mark}}]`,
        system: system ? `[{"type":"text","text":${toJson(system)}${mark}}]` : undefined,
        messages: `[${messages.join(',')}]`,
      }),
      reader: (onDelta) => new AnthropicReader(profile, plan, prefix, onDelta),
    };
  };
}

/** Calls in the history need tools to be declared, even when none may be called now. */
function toolsInHistory({ turns }: Plan): ToolSpec[] {
  const names = new Set(turns.flatMap(toolCallsOf).map((call) => call.name));
  return [...names].map((name) => ({ name, description: 'Not available now.', parameters: {} }));
}

function choiceOf({ tools, toolChoice }: Plan): ToolChoice | undefined {
  if (toolChoice === 'none' || tools.length === 0) return { type: 'none' };
  return toolChoice && (toolChoice === 'required' ? { type: 'any' } : { type: 'tool', name: toolChoice.name });
}

function thinkingOf(plan: Plan, profile: Profile, turns: readonly Encoded[]) {
  const { maxTokens, reasoningEffort = 'none' } = plan.request;
  const room = BUDGETS[reasoningEffort];
  const max_tokens = maxTokens ?? Math.min(ANSWER_TOKENS + room, profile.maxOutput ?? Infinity);
  if (profile.reasoning === 'adaptive') {
    const thinking = room > 0 && !profile.boundThinking ? ({ type: 'adaptive' } as const) : undefined;
    return { max_tokens, thinking, effort: plan.effort as OutputConfig['effort'] };
  }
  // A budget rules out a forced choice, and cannot be turned on in the middle of a tool loop that began without it.
  const forced = plan.toolChoice !== undefined && plan.toolChoice !== 'none';
  const asked = plan.turns.findLastIndex((turn, at) => turn.role === 'user' && plan.turns[at - 1]?.role !== 'tool');
  const unthought = asked + 1 < turns.length && !turns[asked + 1].thinks;
  const budget_tokens = Math.min(room, Math.floor(max_tokens * 0.75));
  const possible = profile.reasoning === 'budget' && !forced && !unthought && budget_tokens >= BUDGETS.minimal;
  return { max_tokens, thinking: possible ? ({ type: 'enabled', budget_tokens } as const) : undefined };
}
