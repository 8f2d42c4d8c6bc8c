import type { Message } from '../llm/message';
import type { Model, ModelParams } from '../llm/model';
import type { Tools } from '../runtime/agent-definition';
import type { Assembly } from './assembly';
import { MODEL_PARAMS } from './known-options';

/** The request settings among an agent's or a subgraph's options, with those out of range reported. */
export function paramsOf(
  options: ModelParams & { readonly maxIterations?: number },
  where: string,
  assembly: Assembly,
): ModelParams {
  for (const [name, most] of [
    ['temperature', 2],
    ['topP', 1],
  ] as const) {
    const value = options[name];
    if (value !== undefined && !(value >= 0 && value <= most))
      assembly.report(where, `"${name}" is ${value}.`, `Give a number from 0 to ${most}.`);
  }
  for (const name of ['maxTokens', 'numberOfChoices', 'maxIterations'] as const) {
    const value = options[name];
    const valid =
      value === undefined ||
      (value >= 1 && (Number.isInteger(value) || (name === 'maxIterations' && value === Infinity)));
    if (!valid) assembly.report(where, `"${name}" is ${value}.`, 'Give a whole number of 1 or more.');
  }
  return Object.fromEntries(
    MODEL_PARAMS.filter((name) => options[name] !== undefined).map((name) => [name, options[name]]),
  );
}

/** Reports what an agent or subgraph needs of its model that the model cannot do. */
export function checkCapabilities(
  model: Model,
  needs: { tools: Tools; prompt?: readonly Message[] },
  where: string,
  assembly: Assembly,
): void {
  const lacks = (capability: 'tools' | 'image' | 'audio' | 'document', what: string): void => {
    if (model.capabilities?.[capability] !== false) return;
    const fix = `Use another model, or if this one can after all, create it with { capabilities: { ${capability}: true } }.`;
    assembly.report(where, `${what}, but ${model.provider}/${model.id} lacks the capability "${capability}".`, fix);
  };
  if (needs.tools.all.length > 0) lacks('tools', 'it has tools');
  for (const { type } of needs.prompt?.flatMap((message) => message.parts) ?? []) {
    if (type === 'image' || type === 'audio' || type === 'document') lacks(type, `its prompt holds ${type} content`);
  }
}
