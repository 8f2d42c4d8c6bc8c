import type { ActionOptions } from '../decorators/action';
import type { AgentOptions } from '../decorators/agent';
import type { EdgeDeclaration } from '../decorators/edge';
import type { GoalOptions } from '../decorators/goal';
import type { NodeOptions } from '../decorators/node';
import type { StrategyOptions } from '../decorators/strategy';
import type { SubgraphOptions } from '../decorators/subgraph';
import type { ToolOptions } from '../decorators/tool';
import type { ModelParams } from '../llm/model';
import type { Assembly } from './assembly';
import { nameOf } from './container/tokens';
import type { HeddleOptions } from './options';

/** Compiles only if the list has every key of the type, and no other. */
function keysOf<Options>() {
  return <const Keys extends readonly (keyof Options & string)[]>(
    ...keys: Keys & (keyof Options extends Keys[number] ? unknown : never)
  ): Keys => keys;
}

export const MODEL_PARAMS = keysOf<ModelParams>()(
  'temperature',
  'topP',
  'maxTokens',
  'stop',
  'numberOfChoices',
  'reasoningEffort',
  'providerOptions',
);

const KNOWN = {
  'Heddle.create': keysOf<HeddleOptions>()('model', 'store', 'features', 'classes', 'container', 'execute'),
  '@Agent': keysOf<AgentOptions>()(
    'id',
    'systemPrompt',
    'prompt',
    'tools',
    'parallelTools',
    'model',
    'maxIterations',
    'compression',
    'input',
    'output',
    'strategy',
    'state',
    'actions',
    'search',
    'features',
    'idempotent',
    ...MODEL_PARAMS,
  ),
  '@Subgraph': keysOf<SubgraphOptions>()('tools', 'model', 'systemPrompt', 'history', 'idempotent', ...MODEL_PARAMS),
  '@Tool': keysOf<ToolOptions>()(
    'name',
    'schema',
    'parameterNames',
    'approval',
    'approvalTimeoutMs',
    'idempotent',
    'undo',
    'timeoutMs',
    'maxResultLength',
  ),
  '@Strategy': keysOf<StrategyOptions>()('idempotent'),
  '@Node': keysOf<NodeOptions>()('start', 'idempotent', 'retry', 'timeoutMs'),
  '@Edge': keysOf<NonNullable<EdgeDeclaration['options']>>()('when', 'map', 'catch', 'label', 'type'),
  '@Action': keysOf<ActionOptions>()(
    'precondition',
    'belief',
    'cost',
    'name',
    'description',
    'idempotent',
    'timeoutMs',
    'maxMisses',
  ),
  '@Goal': keysOf<GoalOptions>()('condition', 'value', 'heuristic', 'name', 'idempotent'),
};

export type OptionsOwner = keyof typeof KNOWN;

/** swc, vitest and tsx check no types, and there a misspelt `approval` or `store` would be dropped in silence. */
export function checkKnownOptions(owner: OptionsOwner, options: unknown, where: string, assembly: Assembly): void {
  if (options === undefined) return;
  const known: readonly string[] = KNOWN[owner];
  const list = `Its options are: ${known.join(', ')}.`;
  if (typeof options !== 'object' || options === null) {
    const fix =
      typeof options === 'function' && owner === '@Edge' ? 'Write { when }, or call the preset: onText().' : list;
    const given = typeof options === 'function' ? 'a function' : nameOf(options);
    return assembly.report(where, `${owner} was given ${given}, not an object of options.`, fix);
  }
  for (const key of Object.keys(options).filter((one) => !known.includes(one))) {
    assembly.report(
      where,
      `${owner} has no option "${key}".`,
      key === 'description' ? 'Use @LLMDescription(text).' : list,
    );
  }
}
