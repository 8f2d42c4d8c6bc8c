import { invalidOption } from '../../errors/invalid-option';
import { SecretMask, type Secrets } from '../../journal/secrets';
import { generate } from '../../llm/generate';
import { toolCallsOf } from '../../llm/message';
import type { Model, ModelRequest, ModelResponse } from '../../llm/model';
import type { Feature, ModelCall, NextModel } from '../../runtime/feature';
import type { RunContext } from '../../runtime/run-context';
import { checkPositive } from '../options';
import { warn } from '../warn';
import { type CacheStorage, memoryCache } from './cache-storage';
import { Digester, identityOf, sha256 } from './request-digest';
import { isResponse } from './stored-reply';

export interface ResponseCacheOptions {
  /** `memoryCache()` by default. */
  readonly storage?: CacheStorage;
  /** How long a reply is reused: a day by default. */
  readonly ttlMs?: number;
}

/** Part of every key, so that entries of another format are never read. */
const VERSION = 1;
const DAY_MS = 86_400_000;

class ResponseCache implements Feature {
  private readonly digester = new Digester();
  private readonly identities = new WeakMap<Model, string>();
  /** How often each request has been made, by the outermost `ctx` of its run. */
  private readonly asked = new WeakMap<RunContext, Map<string, number>>();

  constructor(
    private readonly storage: CacheStorage,
    private readonly ttlMs: number,
  ) {}

  /** It stands in for the model, so that the key covers what other features add, wherever they are listed. */
  wrapModel(request: ModelCall, next: NextModel, ctx: RunContext): Promise<ModelResponse> {
    const { model } = request;
    const standIn: Model = {
      provider: model.provider,
      id: model.id,
      capabilities: { ...model.capabilities, multipleChoices: true, toolChoice: true },
      contextLength: model.contextLength,
      members: [model],
      generate: (sent) => this.answer(model, sent, ctx, request.whenAccepted),
    };
    return next({ ...request, model: standIn });
  }

  sessionDeleted(sessionId: string): Promise<void> | undefined {
    return this.storage.deleteSession?.(sessionId);
  }

  private async answer(
    model: Model,
    request: ModelRequest,
    ctx: RunContext,
    whenAccepted: ModelCall['whenAccepted'],
  ): Promise<ModelResponse> {
    const { runId, secrets, sessionId } = ctx;
    const key = this.keyOf(model, request, ctx);
    const hit = await this.read(key, runId).catch((error) => warn('The response cache could not be read', error));
    if (hit) return { ...hit, cached: true };

    const response = await generate(model, request);
    const { parts, finishReason, alternatives, model: answeredBy } = response;
    const json = JSON.stringify({ parts, finishReason, alternatives, model: answeredBy, runId });
    const keep = async (): Promise<void> => {
      // The run may have been stopped because its session was deleted.
      if (request.signal?.aborted) return;
      const written = this.storage.set(key, json, this.ttlMs, sessionId);
      await written.catch((error) => warn('The response cache was not written', error));
    };
    if (isWhole(response) && !holdsSecret(json, secrets)) whenAccepted.push(keep);
    return response;
  }

  /** A run that asks the same again wants another reply, as for a vote or a second try, so each asking has its own key. */
  private keyOf(model: Model, request: ModelRequest, ctx: RunContext): string {
    if (!this.identities.has(model)) this.identities.set(model, sha256(JSON.stringify(identityOf(model))));
    const digest = sha256(JSON.stringify([VERSION, this.identities.get(model), this.digester.digest(request)]));
    while (ctx.parent) ctx = ctx.parent;
    const asked = this.asked.get(ctx) ?? new Map<string, number>();
    const before = asked.get(digest) ?? 0;
    this.asked.set(ctx, asked.set(digest, before + 1));
    return before === 0 ? digest : `${digest}.${before}`;
  }

  /** A pause or a retry resets that count, so a run is also never given a reply that it stored itself. */
  private async read(key: string, asker: string): Promise<ModelResponse | undefined> {
    const json = await this.storage.get(key);
    if (json === undefined) return undefined;
    const stored: unknown = JSON.parse(json);
    if (!isResponse(stored)) throw new Error('an entry is damaged, and will be replaced.');
    const { runId, ...response }: ModelResponse & { runId?: string } = stored;
    return runId === asker ? undefined : response;
  }
}

/** Answers a request that has been made before with the reply it had then, at no cost in tokens. */
export function responseCache({ storage = memoryCache(), ttlMs = DAY_MS }: ResponseCacheOptions = {}): Feature {
  checkPositive('responseCache', { ttlMs });
  if (typeof storage?.set !== 'function') {
    throw invalidOption('responseCache: "storage" takes memoryCache(), sqliteCache(store) or postgresCache(store).');
  }
  return new ResponseCache(storage, ttlMs);
}

/** A reply that went wrong may go right the next time. */
function isWhole(response: ModelResponse): boolean {
  const { parts, finishReason } = response;
  if (!Array.isArray(parts) || finishReason === 'length' || finishReason === 'refusal') return false;
  return parts.length > 0 && toolCallsOf(response).every((call) => !call.invalid);
}

/** A reply's text may be JSON itself, in which a secret is escaped once more. */
function holdsSecret(json: string, secrets: Secrets): boolean {
  const escape = (text: string): string => JSON.stringify(text).slice(1, -1);
  const given = Object.values(secrets).filter(Boolean).map(String).map(escape);
  if (new SecretMask(secrets).hideJson(json) !== json) return true;
  return given.some((secret) => json.includes(secret) || json.includes(escape(secret)));
}
