import type { Capabilities, Model, ModelRequest } from '../llm/model';
import { ModelError } from '../llm/model-error';
import type { Target } from './endpoint';
import { Connection } from './http/connection';
import type { Profile } from './profile';
import { type Plan, planner } from './wire/plan';
import type { OnDelta } from './wire/protocol';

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

    for (let assumed = profile; ;) {
      const plan = planOf(request, assumed);
      const { path, body, reader } = write(plan);
      try {
        const read = () => reader(plan.stream ? listener : undefined);
        return await connection.call({ path, body, signal, reader: read, started: () => started });
      } catch (error) {
        const lacking = started ? undefined : lackShownBy(error, plan);
        if (!lacking) throw error;
        assumed = { ...assumed, [lacking]: false };
      }
    }
  };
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
