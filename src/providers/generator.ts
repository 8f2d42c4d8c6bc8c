import type { Capabilities, Model, ModelRequest } from '../llm/model';
import { ModelError } from '../llm/model-error';
import { withUsage } from '../runtime/compression/estimate';
import type { Target } from './endpoint';
import { Connection } from './http/connection';
import type { Profile } from './profile';
import { type Plan, planner } from './wire/plan';
import type { OnDelta, Progress, ReplyReader } from './wire/protocol';

const PROTOCOLS = {
  chat: () => import('./chat/chat-protocol'),
  responses: () => import('./responses/responses-protocol'),
  anthropic: () => import('./anthropic/anthropic-protocol'),
};

const REFUSED = /unsupported|not support|deprecated|not permitted/i;

/** Loads what one model needs, and returns its `generate`. */
export async function openGenerator(target: Target, profile: Profile): Promise<Model['generate']> {
  const connection = await Connection.open(target);
  const write = (await PROTOCOLS[profile.protocol]()).protocol(profile);
  const planOf = planner(profile, target.options.streaming);

  return async (request: ModelRequest) => {
    const { signal, onDelta } = request;
    let started = false;
    const listener: OnDelta =
      onDelta &&
      ((delta) => {
        started = true;
        onDelta(delta);
      });

    const failed = (reader: ReplyReader): void => charge(request, profile.id, reader.progress());

    for (let assumed = profile; ;) {
      const plan = planOf(request, assumed);
      const { path, body, reader } = write(plan);
      try {
        const read = () => reader(plan.stream ? listener : undefined);
        return await connection.call({ path, body, signal, reader: read, failed, started: () => started });
      } catch (error) {
        const lacking = started ? undefined : lackShownBy(error, plan);
        if (!lacking) throw error;
        assumed = { ...assumed, [lacking]: false };
      }
    }
  };
}

/** A reply that began is paid for, however it ends. What the provider had not counted yet is estimated. */
function charge(request: ModelRequest, model: string, { usage, written }: Progress): void {
  if (!request.onDiscarded || !(written || usage.inputTokens || usage.outputTokens)) return;
  const parts = [{ type: 'text', text: written } as const];
  const estimate = withUsage(request, { parts }).usage!;
  const inputTokens = usage.inputTokens || estimate.inputTokens;
  const outputTokens = usage.outputTokens || estimate.outputTokens;
  request.onDiscarded({ parts, model, usage: { ...usage, inputTokens, outputTokens } });
}

/** An id cannot always tell what a model accepts, and a request can do without each of these. */
function lackShownBy(error: unknown, plan: Plan): keyof Capabilities | undefined {
  if (!(error instanceof ModelError) || error.reason !== 'badRequest') return undefined;
  const { message, status } = error;
  const sampled = plan.temperature !== undefined || plan.topP !== undefined;
  if (sampled && /temperature|top_p/.test(message) && REFUSED.test(message)) return 'temperature';
  if (plan.output && /schema|format|grammar/i.test(message)) return 'structuredOutput';
  const forced = plan.toolChoice !== undefined && plan.toolChoice !== 'none';
  return forced && (status !== 404 || /tool.?choice/i.test(message)) ? 'toolChoice' : undefined;
}
