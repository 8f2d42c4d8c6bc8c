import { createHash } from 'node:crypto';
import type { Message } from '../../llm/message';
import type { Model, ModelRequest } from '../../llm/model';

/** The SHA-256 digests of all that a request says to a model, in parts, so that a difference can be named. */
export interface RequestDigest {
  readonly system: string;
  readonly conversation: string;
  readonly tools: string;
  readonly settings: string;
}

export function sha256(text: string): string {
  return createHash('sha256').update(text).digest('base64url');
}

/** Hashes each message and each tool once, however many requests carry it. */
export class Digester {
  private readonly known = new WeakMap<object, string>();

  /** `prepare` changes each piece of JSON before it is hashed. */
  constructor(private readonly prepare: (json: string) => string = (json) => json) {}

  digest(request: ModelRequest): RequestDigest {
    const { messages, tools, temperature, topP, maxTokens, stop, numberOfChoices, reasoningEffort } = request;
    const { providerOptions, toolChoice, output } = request;
    const settings = [
      temperature,
      topP,
      maxTokens,
      stop,
      numberOfChoices,
      reasoningEffort,
      providerOptions,
      toolChoice,
    ];
    const opening = messages.findIndex(({ role }) => role !== 'system');
    const ofMessage = (message: Message): string => this.once(message, { role: message.role, parts: message.parts });
    const digests = messages.map(ofMessage);
    const system = digests.splice(0, opening < 0 ? digests.length : opening);
    return {
      system: sha256(system.join('')),
      conversation: sha256(digests.join('')),
      tools: sha256(tools.map((spec) => this.once(spec, spec)).join('')),
      settings: sha256(this.prepare(JSON.stringify([...settings, output && this.once(output, output)]))),
    };
  }

  private once(source: object, content: object): string {
    let digest = this.known.get(source);
    if (digest === undefined) this.known.set(source, (digest = sha256(this.prepare(JSON.stringify(content)))));
    return digest;
  }
}

/** Tells apart models that could give different replies. */
export function identityOf(model: Model): unknown[] {
  return [model.provider, model.id, model.capabilities, model.fingerprint?.(), model.members?.map(identityOf)];
}
