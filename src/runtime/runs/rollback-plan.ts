import type { Entry } from '../../journal/entry';
import type { RunRecord } from '../../journal/run-record';
import { type Message, toolCallsOf } from '../../llm/message';
import type { Arguments } from '../../tools/tool-definition';
import type { RuntimeTool } from '../agent-definition';
import type { Exchange } from '../changes';
import { type Effect, referenceTo } from '../effects';
import type { Environment } from '../execution';
import { readSteps, type Step } from './steps';

/** What became of one tool call in a rollback. */
export interface RolledBackCall {
  /** The id of the call's step. */
  readonly step: string;
  readonly toolName: string;
  readonly toolArgs?: Arguments;
  /**
   * - `undone`: its undo returned, now or in an earlier rollback. `failed`: its undo threw, or could not be started.
   * - `unknown`: the call or its undo never returned, so nobody knows whether the effect is there.
   * - `noUndo`: the tool had no undo when it ran.
   */
  readonly status: 'undone' | 'failed' | 'unknown' | 'noUndo';
  readonly reason?: string;
}

/** A call that returned and has an undo. `position` is that of its `effect` entry. */
export interface Undoable extends Omit<RolledBackCall, 'status'> {
  readonly position: number;
  /** Missing if this app no longer has it. */
  readonly tool?: RuntimeTool;
  readonly result: string;
}

/** The calls that a run made itself and that had not ended by position `cut`, newest first. */
export function planRollback(
  run: RunRecord,
  entries: readonly Entry[],
  cut: number,
  environment: Environment,
): (Undoable | RolledBackCall)[] {
  const steps = new Map(readSteps(run, entries, environment.codec).map((step) => [step.id, step]));
  const from = Math.max(
    cut,
    entries.findLastIndex(({ type }) => type === 'fork'),
  );
  const referenced = referencedArguments(entries);
  const begun = new Set(entries.filter(({ type }) => type === 'begin').map(({ key }) => key));
  const passive = passiveCalls(steps);
  const plan: (Undoable | RolledBackCall)[] = [];
  const seen = new Set<string>();
  const hasEffect = new Set(entries.filter(({ type }) => type === 'effect').map(({ key }) => key));

  for (let position = entries.length - 1; position >= from; position--) {
    const { type, key, name, data } = entries[position];
    const step = steps.get(key);
    if (step?.kind !== 'tool' || (hasEffect.has(key) && type !== 'effect')) continue;
    const call = { step: key, toolName: step.name, toolArgs: step.input as Arguments | undefined };
    if (type === 'effect') {
      const effect = JSON.parse(data) as Effect;
      const tool = findTool(step, steps, environment, name);
      // An idempotent call that started twice had one effect.
      if (seen.has(key) && !begun.has(key)) continue;
      plan.push({
        ...call,
        position,
        tool,
        toolArgs: effect.args ?? referenced.get(effect.call!),
        result: effect.result,
      });
    } else if (!seen.has(key) && !passive.has(key)) {
      const verdict = withoutEffect(step, begun.has(key), findTool(step, steps, environment));
      if (verdict) plan.push({ ...call, ...verdict });
    }
    seen.add(key);
  }
  return plan;
}

/** Nothing for a call that was refused, denied or never reached. */
function withoutEffect(
  { status, name, error }: Step,
  begun: boolean,
  tool: RuntimeTool | undefined,
): Pick<RolledBackCall, 'status' | 'reason'> | undefined {
  if (status === 'finished') return { status: 'noUndo', reason: `${name} had no undo when it ran.` };
  // An idempotent call leaves no mark when it begins.
  const ran = begun || (tool?.idempotent && (!error || error.message.startsWith(`${name} failed:`)));
  if (!ran) return undefined;
  return {
    status: 'unknown',
    reason: `The call never returned, so its undo was not run. ${error?.message ?? 'The run stopped during it.'}`,
  };
}

/** Calls that only hand over to a sub-agent, and those that were still waiting for approval. */
function passiveCalls(steps: Map<string, Step>): Set<string | undefined> {
  const passive = new Set<string | undefined>();
  for (const { kind, name, status, parentId } of steps.values()) {
    const delegates = kind === 'agent' && steps.get(parentId ?? '')?.name === name;
    if (delegates || (kind === 'approval' && status !== 'finished')) passive.add(parentId);
  }
  return passive;
}

/** The calling agent's tool of that name, or else the only one in the app, as for a subgraph with tools of its own. */
function findTool(
  step: Step,
  steps: Map<string, Step>,
  environment: Environment,
  where?: string,
): RuntimeTool | undefined {
  const candidates = [...(environment.tools?.() ?? [])].filter(
    (tool) => tool.spec.name === step.name && (where ?? tool.where) === tool.where,
  );
  if (candidates.length <= 1) return candidates[0];
  let agent = step;
  while (agent.kind !== 'agent') agent = steps.get(agent.parentId!)!;
  const own = environment.agent(agent.name).tools.get(step.name);
  return own && (where ?? own.where) === own.where ? own : undefined;
}

function referencedArguments(entries: readonly Entry[]): Map<string, Arguments> {
  const found = new Map<string, Arguments>();
  for (const { type, data } of entries) {
    if (type !== 'reply' && type !== 'append' && type !== 'replace') continue;
    const parsed: unknown = JSON.parse(data);
    const messages = type === 'reply' ? [(parsed as Exchange).message] : ([parsed].flat() as Message[]);
    for (const { id, args } of messages.flatMap(toolCallsOf)) found.set(referenceTo(id, JSON.stringify(args)), args);
  }
  return found;
}
