import { type AgentOptions, agentOptionsOf } from '../decorators/agent';
import { subgraphOptionsOf } from '../decorators/subgraph';
import { type Message, systemMessage } from '../llm/message';
import type { Model } from '../llm/model';
import type { AgentDefinition, AgentStrategy } from '../runtime/agent-definition';
import { descriptionOf } from '../schema/descriptions';
import type { Class } from '../schema/schema';
import { basicStrategy } from '../strategies/basic';
import { AGENT_KINDS } from './agent-kinds';
import type { AgentHost, Assembly } from './assembly';
import { compressionOf } from './compression-of';
import type { ProviderInfo } from './container/container';
import type { FeatureSet } from './feature-set';
import { checkKnownOptions } from './known-options';
import { checkCapabilities, paramsOf } from './model-checks';

const MAX_ITERATIONS = 50;

/** Turns an agent's metadata into its definition and registers it, reporting whatever is wrong. */
export async function assembleAgent(
  provider: ProviderInfo,
  appModel: Model | undefined,
  features: FeatureSet,
  assembly: Assembly,
): Promise<void> {
  const type = provider.token as Class;
  const { module } = provider;
  const options = agentOptionsOf(type);
  if (!options) {
    const fix = subgraphOptionsOf(type) ? 'A subgraph goes in "providers".' : `Add @Agent() to ${type.name}.`;
    return assembly.report(type.name, `${module.name} lists it in "agents", but it has no @Agent().`, fix);
  }
  checkKnownOptions('@Agent', options, type.name, assembly);

  const id = options.id ?? type.name;
  const twin = assembly.agents.get(id);
  if (twin) {
    const fix =
      twin.type === type
        ? 'List it in one module, and export it from there.'
        : 'Give one of them another with @Agent({ id }).';
    assembly.report(type.name, `another agent has the id "${id}".`, fix);
  }
  const model = options.model === undefined ? appModel : assembly.model(options.model, type.name);
  const tools = await assembly.tools.registry(options.tools ?? [], module, type.name, provider);
  const instance = assembly.container.instanceOf(provider) as object | undefined;
  if (instance && 'run' in instance && !('run' in type.prototype) && !(instance instanceof type)) {
    const fix = 'Use overrideModel to script the agent, or construct the service under test with a fake AgentRef.';
    assembly.report(type.name, 'it is replaced by an object with run(), which Heddle would never call.', fix);
  }
  const strategy = await strategyOf({ type, instance, module, options, model, tools }, assembly);
  const prompt = promptOf(options);

  if (model)
    checkCapabilities(model, { tools, prompt: typeof prompt === 'function' ? [] : prompt }, type.name, assembly);
  else if (strategy?.usesModel && options.model === undefined && !assembly.namedAppModel) {
    assembly.report(
      type.name,
      'it needs a model, and none is set.',
      `Pass { model } to Heddle.create, or set "model" in @Agent on ${type.name}.`,
    );
  }
  const definition: AgentDefinition = {
    id,
    type,
    description: descriptionOf(type) ?? '',
    strategy: strategy ?? basicStrategy,
    model,
    params: paramsOf(options, type.name, assembly),
    tools,
    parallelTools: options.parallelTools ?? false,
    maxIterations: options.maxIterations ?? MAX_ITERATIONS,
    compression: compressionOf(options, type.name, assembly),
    input: assembly.schema(options.input),
    output: assembly.schema(options.output),
    prompt,
    ...features.hooksFor(provider, type.name, assembly),
  };
  assembly.agents.set(id, definition).set(type, definition);
}

async function strategyOf(host: AgentHost, assembly: Assembly): Promise<AgentStrategy | undefined> {
  const { type, options } = host;
  const kinds = AGENT_KINDS.filter((kind) => kind.applies(host));
  const marks = [...kinds.map((kind) => kind.marks), ...(options.strategy ? ['the option "strategy"'] : [])];
  if (marks.length > 1) {
    assembly.report(
      type.name,
      `it mixes kinds of agent: ${marks.join(' and ')}.`,
      'Keep one, or split the class into two agents.',
    );
    return undefined;
  }
  if (options.strategy && typeof options.strategy.run !== 'function') {
    assembly.report(
      type.name,
      '"strategy" is not a strategy.',
      'Call the function that makes it, as in strategy: reAct().',
    );
    return undefined;
  }
  return kinds.length === 1 ? kinds[0].build(host, assembly) : (options.strategy ?? basicStrategy);
}

function promptOf({ systemPrompt, prompt = [] }: AgentOptions): AgentDefinition['prompt'] {
  const join = (system: string | undefined, rest: readonly Message[]): Message[] =>
    system ? [systemMessage(system), ...rest] : [...rest];
  if (typeof systemPrompt !== 'function' && typeof prompt !== 'function') return join(systemPrompt, prompt);
  return async (ctx) =>
    join(
      typeof systemPrompt === 'function' ? await systemPrompt(ctx) : systemPrompt,
      typeof prompt === 'function' ? await prompt(ctx) : prompt,
    );
}
