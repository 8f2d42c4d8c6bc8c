import type { Model } from '../llm/model';
import { profileOf, type ProviderName } from './catalog';
import { fingerprintOf, isLoopback, mistakesIn, type Target } from './endpoint';
import { lazy } from './lazy';
import type { BedrockOptions } from './options';

const targets = new WeakMap<Model, Target>();

/** A model of a known provider. The environment is read, and the SDK loaded, only when it is checked or asked. */
export function providerModel(provider: ProviderName, id: string, options: BedrockOptions = {}): Model {
  const profile = profileOf(provider, id, options);
  const target = { provider, id, protocol: profile.protocol, options };
  const generator = lazy(async () => (await import('./generator')).openGenerator(target, profile));
  const { tools, toolChoice, temperature, multipleChoices, structuredOutput, image, audio, document } = profile;
  const model: Model = {
    provider,
    id,
    capabilities: { tools, toolChoice, temperature, multipleChoices, structuredOutput, image, audio, document },
    contextLength: profile.contextLength,
    fingerprint: () => fingerprintOf(target),
    check: () => mistakesIn(target),
    generate: async (request) => (await generator())(request),
  };
  targets.set(model, target);
  return model;
}

/** Whether this model, or one that it routes to, is a provider's on another machine. */
export function isHosted(model: Model): boolean {
  const target = targets.get(model);
  return target ? !isLoopback(target) : (model.members?.some(isHosted) ?? false);
}
