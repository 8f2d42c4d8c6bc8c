import type { ModelRequest, ToolChoice, ToolSpec } from '../../llm/model';
import { ModelError } from '../../llm/model-error';
import type { Profile } from '../profile';
import { accepts, safeName } from './clean-message';
import { type Fields, memoize, toJson } from './json';
import { type History, historyTidier } from './tidy-history';

/** A request reduced to what its model accepts. Protocols write it down and decide nothing more than spelling. */
export interface Plan extends History {
  readonly tools: readonly ToolSpec[];
  readonly toolChoice?: Exclude<ToolChoice, 'auto'>;
  /** To be enforced by the provider. Otherwise the schema is in the system text alone. */
  readonly output?: ModelRequest['output'];
  readonly temperature?: number;
  readonly topP?: number;
  readonly stop?: string[];
  /** The provider's word for the effort. */
  readonly effort?: string;
  readonly extras?: Fields;
  readonly request: ModelRequest;
  /** Undefined leaves it to the protocol. */
  readonly stream?: boolean;
}

const NO_TOOLS: readonly ToolSpec[] = [];
const alone = memoize((tool: ToolSpec): readonly ToolSpec[] => [tool]);

/** Asks in words for what the provider will not enforce. */
const describeOutput = memoize((schema: Fields) => {
  return `Give your final answer as one JSON object that fits this JSON Schema, with no other text:\n${toJson(schema)}`;
});

export function withOutputInWords(system: string, schema: Fields): string {
  return system ? `${system}\n\n${describeOutput(schema)}` : describeOutput(schema);
}

/** Plans the requests of one model. A request's own profile may lack something that the model has just refused. */
export function planner(model: Profile, streaming?: boolean): (request: ModelRequest, profile: Profile) => Plan {
  const tidy = historyTidier(model);
  // Messages wants tools declared for the calls in a history. Where that would invite more, the calls become text.
  const tidyWithoutTools = model.obeysNone === false ? historyTidier({ ...model, tools: false }) : tidy;
  return (request, profile) => {
    refuseUnseenMedia(request, profile);
    const offer = offerOf(request, profile);
    const { system, turns } = (offer.tools.length > 0 ? tidy : tidyWithoutTools)(request.messages);
    const mayCall = offer.tools.length > 0 && offer.toolChoice !== 'none';
    const enforced = profile.structuredOutput && (profile.outputWithTools || !mayCall);
    // Most servers turn a schema into a grammar and never show it to the model.
    const shown = enforced && profile.outputWithTools;

    let effort = request.reasoningEffort && profile.efforts[request.reasoningEffort];
    if (profile.toolsExcludeReasoning && offer.tools.length > 0) effort = 'none';
    const sampling = profile.temperature && !(profile.reasoning === 'openai' && effort && effort !== 'none');
    const { temperature, output } = request;
    const stop = request.stop?.filter((word) => (profile.protocol === 'anthropic' ? word.trim() : word));
    return {
      system: output && !shown ? withOutputInWords(system, output.schema) : system,
      turns,
      tools: offer.tools,
      toolChoice: offer.toolChoice,
      output: output && enforced ? { name: safeName(output.name), schema: output.schema } : undefined,
      temperature: sampling && temperature !== undefined ? Math.min(temperature, profile.maxTemperature) : undefined,
      topP: sampling ? request.topP : undefined,
      stop: stop?.length && profile.maxStops > 0 ? stop.slice(0, profile.maxStops) : undefined,
      effort,
      extras: request.providerOptions?.[profile.provider],
      request,
      stream: streaming ?? (request.onDelta ? true : undefined),
    };
  };
}

function offerOf({ tools, toolChoice = 'auto' }: ModelRequest, profile: Profile): Pick<Plan, 'tools' | 'toolChoice'> {
  if (tools.length === 0 || (toolChoice === 'none' && !profile.tools)) return { tools: NO_TOOLS };
  if (!profile.tools) {
    const fix = profile.toolsExcludeReasoning
      ? "Leave out { api: 'chat' }."
      : 'Choose another model, or correct its capabilities.';
    throw new ModelError('badRequest', `${profile.provider}/${profile.id} cannot call tools. ${fix}`);
  }
  if (toolChoice === 'auto') return { tools };
  if (toolChoice === 'none') {
    // Keeping the tools keeps the provider's prompt cache, and Claude's thinking, valid.
    return (profile.obeysNone ?? profile.toolChoice) ? { tools, toolChoice } : { tools: NO_TOOLS };
  }
  if (toolChoice === 'required') return profile.toolChoice ? { tools, toolChoice } : { tools };
  const named = tools.find((tool) => tool.name === toolChoice.name);
  if (!named) {
    const names = tools.map((tool) => tool.name).join(', ');
    throw new ModelError('badRequest', `toolChoice names "${toolChoice.name}", but the tools on offer are: ${names}.`);
  }
  if (!profile.toolChoice) return { tools: profile.boundThinking ? tools : alone(named) };
  return profile.namedChoice ? { tools, toolChoice } : { tools: alone(named), toolChoice: 'required' };
}

/** Older media becomes a note, but a question about something that the model cannot see would get a made-up answer. */
function refuseUnseenMedia({ messages }: ModelRequest, profile: Profile): void {
  const last = messages.at(-1);
  if (last?.role !== 'user') return;
  for (const part of last.parts) {
    if ((part.type !== 'image' && part.type !== 'audio' && part.type !== 'document') || accepts(profile, part))
      continue;
    const form = `${part.type} (${part.data ? (part.mediaType ?? 'no media type') : 'by URL'})`;
    throw new ModelError(
      'badRequest',
      `${profile.provider}/${profile.id} cannot take this ${form}. Send it in another form, choose another model, ` +
        `or set { capabilities: { ${part.type}: true } } if this one can.`,
    );
  }
}
