import { isFatal } from '../../errors/heddle-error';
import { kindOf } from '../../journal/past';
import type { Message } from '../../llm/message';
import type { Model, ToolSpec } from '../../llm/model';
import { ModelError } from '../../llm/model-error';
import { resume } from '../run-step';
import type { Scope } from '../scope';
import { compress } from './compress';
import { tallyOf, tokensOf, toolTokens } from './estimate';
import { compression } from './strategies';
import { isOverflow } from './summarize';

const THRESHOLD = 0.8;
/** The share of the free room that a compressed history may take, so that the next compression is far off. */
const TARGET = 0.4;
/** The share of the context by which a history must grow before it is worth another try. */
const GROWTH = 0.05;
/** An estimate may be too high by this much, so up to here the provider has the last word. */
const DOUBT = 1.25;
const OVERFLOW_ATTEMPTS = 2;

/** A model request that is about to be sent from `step`. */
export interface Outgoing {
  readonly step: Scope;
  readonly model: Model;
  readonly input: readonly Message[];
  readonly tools: readonly ToolSpec[];
  readonly maxTokens: number | undefined;
  /** The request only reads the conversation, so it may shorten only a copy. */
  readonly aside: boolean;
}

/** Whether the history should be compressed before this request. It takes no longer for a longer history. */
export function needsRoom(request: Outgoing): boolean {
  const { step, model } = request;
  const settings = step.frame.agent.compression;
  if (step.past?.children.some((child) => kindOf(child) === 'compress')) return true;
  if (settings === false || !model.contextLength) return false;
  const limit = limitOf(request);
  const size = sizeOf(request);
  const { tokens, floor } = tallyOf(step.history);
  return size > limit || (size > limit * (settings?.threshold ?? THRESHOLD) && tokens - floor > limit * GROWTH);
}

/** Compresses ahead of a request. A failure to do so matters only if the request cannot do without. */
export async function makeRoom(request: Outgoing): Promise<void> {
  const { step, model } = request;
  const limit = limitOf(request);
  forkIfAside(request);
  const cause = resumeAtCompression(step);
  if (!cause && fixedSize(request) > model.contextLength! * DOUBT) throw cannotFit(request);
  try {
    await shorten(request, cause ?? 'threshold', TARGET);
  } catch (error) {
    if (isFatal(error) || step.stopped || cause === 'overflow' || sizeOf(request) > limit) throw error;
  }
  const tally = tallyOf(step.history);
  tally.floor = tally.tokens;
}

/** Compresses after the provider has refused a request for its size. Any other error is thrown as it is. */
export async function recover(request: Outgoing, error: Error, attempt: number): Promise<void> {
  if (!isOverflow(error) || request.step.frame.agent.compression === false) throw error;
  forkIfAside(request);
  for (let tried = attempt; tried < OVERFLOW_ATTEMPTS; tried++) {
    if (await shorten(request, 'overflow', tried === 0 ? TARGET : 0)) return;
  }
  throw cannotFit(request, error);
}

function shorten(request: Outgoing, cause: 'threshold' | 'overflow', share: number): Promise<boolean> {
  const { step, model, aside } = request;
  const settings = step.frame.agent.compression || {};
  // Strategies go by estimates, so the budget is a part of the estimate even where the provider counts otherwise.
  const fixed = fixedSize(request);
  const fits = Math.min(1, limitOf(request) / sizeOf(request));
  const budget = Math.max(0, (fixed + tallyOf(step.history).tokens) * fits - fixed) * share;
  const task = {
    history: step.history,
    cause,
    budget,
    model: settings.model ?? (aside ? step.frame.model : model) ?? model,
  };
  return compress(step, settings.strategy ?? compression.olderTurns(), task);
}

function forkIfAside({ step, aside }: Outgoing): void {
  if (!aside || step.frame.history !== step.parent!.frame.history) return;
  step.frame = { ...step.frame, history: step.forkHistory('copy') };
}

/** A request that starts again goes on from its last compression: the attempts before that one are over. */
function resumeAtCompression(step: Scope): 'threshold' | 'overflow' | undefined {
  const { past } = step;
  const last = past?.children.findLastIndex((child) => kindOf(child) === 'compress') ?? -1;
  if (!past || last < 0) return undefined;
  step.skip(past.children.slice(0, last));
  step.release();
  resume(step, { ...past, children: past.children.slice(last) });
  return past.children[last].name === 'compress:overflow' ? 'overflow' : 'threshold';
}

/** The room for the request, which shares the context with its reply. */
function limitOf({ model: { contextLength = Infinity }, maxTokens = 0 }: Outgoing): number {
  return contextLength - Math.min(maxTokens, contextLength / 2);
}

/** What the provider counted last time and an estimate of the rest, or else an estimate of it all. */
function sizeOf(request: Outgoing): number {
  const { history } = request.step;
  const { reported, settled, unsettled } = history;
  if (!reported) return fixedSize(request) + tallyOf(history).tokens;
  return reported.tokens + tokensOf(settled.slice(reported.length)) + tokensOf(unsettled) + tokensOf(request.input);
}

/** The part of a request that no compression touches. */
function fixedSize({ step, input, tools }: Outgoing): number {
  return tokensOf(step.frame.prompt) + toolTokens(tools) + tokensOf(step.history.unsettled) + tokensOf(input);
}

function cannotFit(request: Outgoing, cause?: ModelError): ModelError {
  const { step, model } = request;
  const length = model.contextLength ? ` of ${model.contextLength} tokens` : '';
  const message =
    `${step.frame.agent.id}'s request does not fit the context${length} of ${model.provider}/${model.id}, and its ` +
    'history can be compressed no further. The prompt, the tools and the newest input or tool results take about ' +
    `${fixedSize(request)} tokens. Shorten them, for example with maxResultLength on the tool, or use a larger model. ` +
    'If its context is larger than that, give it as the model option contextLength.' +
    (cause ? ` The provider said: ${cause.message}` : '');
  return new ModelError('contextOverflow', message, { status: cause?.status, cause });
}
