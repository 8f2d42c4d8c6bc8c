import type { ResponseCreateParamsBase } from 'openai/resources/responses/responses';
import type { ReasoningEffort } from 'openai/resources/shared';
import type { Message } from '../../llm/message';
import type { ToolSpec } from '../../llm/model';
import type { Profile } from '../profile';
import { memoize, toBody, toItems, toJson, withExtras } from '../wire/json';
import { formatOf, functionOf } from '../wire/openai-shapes';
import type { Protocol } from '../wire/protocol';
import { reasoningIds, responsesItems } from './responses-items';
import { outputLimit, ResponsesReader } from './responses-reader';

/** OpenAI's Responses API, used without state: the provider stores nothing, and reasoning travels encrypted. */
export function protocol(profile: Profile): Protocol {
  const encode = memoize((turn: Message) => ({ json: toItems(responsesItems(turn, true)), ids: reasoningIds(turn) }));
  const encodeTools = memoize((tools: readonly ToolSpec[]) => {
    return toJson(tools.map((tool) => ({ type: 'function', ...functionOf(tool, profile) })));
  });

  return (plan) => {
    const { toolChoice, effort } = plan;
    const reasons = profile.reasoning === 'openai';
    const settings: Partial<ResponseCreateParamsBase> = {
      model: profile.id,
      stream: plan.stream,
      store: false,
      include: reasons ? ['reasoning.encrypted_content'] : undefined,
      instructions: plan.system || undefined,
      temperature: plan.temperature,
      top_p: plan.topP,
      max_output_tokens: outputLimit(plan),
      tool_choice: typeof toolChoice === 'object' ? { type: 'function', name: toolChoice.name } : toolChoice,
      text: plan.output && { format: { type: 'json_schema', ...formatOf(plan.output, profile) } },
      ...(effort && { reasoning: { effort: effort as ReasoningEffort } }),
    };
    const seen = new Set<string>();
    const input = plan.turns.map((turn) => {
      const { json, ids } = encode(turn);
      // An item may appear only once, even where its message does not.
      if (ids.some((id) => seen.has(id))) return toItems(responsesItems(turn, false));
      for (const id of ids) seen.add(id);
      return json;
    });
    return {
      path: '/responses',
      body: toBody(withExtras(settings, plan.extras), {
        tools: plan.tools.length > 0 ? encodeTools(plan.tools) : undefined,
        input: `[${input.join(',')}]`,
      }),
      reader: (onDelta) => new ResponsesReader(profile, plan, onDelta),
    };
  };
}
