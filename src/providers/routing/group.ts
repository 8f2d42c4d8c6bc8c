import { invalidOption } from '../../errors/invalid-option';
import type { Capabilities, Model, ModelRequest, ModelResponse } from '../../llm/model';
import { resolveModel } from '../resolve-model';

const ASSUMED = ['tools', 'toolChoice', 'temperature', 'multipleChoices', 'image', 'audio', 'document'] as const;

export function toModel(model: Model | string): Model {
  return typeof model === 'string' ? resolveModel(model) : model;
}

/** A model that stands in for another, and differs only in how it is asked. */
export function wrap(model: Model, generate: Model['generate']): Model {
  const { provider, id, capabilities, contextLength } = model;
  return { provider, id, capabilities, contextLength, members: [model], check: () => model.check?.() ?? [], generate };
}

/** Asks one member of a group, and says in the response that it was that one. */
export async function ask(model: Model, request: ModelRequest): Promise<ModelResponse> {
  const response = await model.generate(request);
  return { ...response, model: response.model ?? model.id };
}

/** A model made of several. Any of them may answer, so it promises only what all of them can do. */
export function group(
  kind: string,
  members: readonly (Model | string)[],
  route: (models: readonly Model[], request: ModelRequest) => Promise<ModelResponse>,
): Model {
  const models = members.map(toModel);
  if (models.length === 0) throw invalidOption(`${kind}() needs at least one model.`);
  const lengths = models.flatMap((model) => model.contextLength ?? []);
  const capabilities: Capabilities = {
    ...Object.fromEntries(ASSUMED.map((flag) => [flag, models.every((model) => model.capabilities?.[flag] !== false)])),
    structuredOutput: models.every((model) => model.capabilities?.structuredOutput === true),
  };
  return {
    provider: kind,
    id: models.map((model) => `${model.provider}/${model.id}`).join(','),
    capabilities,
    members: models,
    contextLength: lengths.length > 0 ? Math.min(...lengths) : undefined,
    check: () => models.flatMap((model) => model.check?.() ?? []),
    generate: (request) => route(models, request),
  };
}
