import { agentOptionsOf } from '../decorators/agent';
import type { DynamicModule } from '../decorators/module';
import { HeddleError } from '../errors/heddle-error';
import { StartupError } from '../errors/startup-error';
import { Clock } from '../journal/clock';
import { memoryStore } from '../journal/memory-store';
import type { AgentDefinition, RuntimeTool } from '../runtime/agent-definition';
import type { Environment } from '../runtime/execution';
import { RUN_ERRORS } from '../runtime/run-errors';
import { AgentRef } from '../runtime/runs/agent-ref';
import { Runner } from '../runtime/runs/runner';
import { SecretsResolver } from '../runtime/runs/secrets-resolver';
import { Codec } from '../schema/codec';
import type { Class } from '../schema/schema';
import { assembleAgent } from './assemble-agent';
import { Assembly } from './assembly';
import { attachFeatures } from './attach-features';
import { checkShapes } from './check-shapes';
import { Container } from './container/container';
import { drainOnSigterm } from './drain-on-sigterm';
import { FeatureSet } from './feature-set';
import { HeddleApp } from './heddle-app';
import { checkKnownOptions } from './known-options';
import { notAssembled } from './not-assembled';
import type { BootHooks, HeddleOptions } from './options';
import { ToolAgents } from './tool-agents';

/** An app that exists before its agents do, so that another container can inject it while making their providers. */
export interface EmptyApp {
  readonly app: HeddleApp;
  readonly agents: Map<string | Class, AgentDefinition>;
  readonly environment: Omit<Environment, 'clock'> & { clock: Clock };
  secrets?: SecretsResolver;
}

export function emptyApp(options: HeddleOptions, hooks: BootHooks): EmptyApp {
  const agents = new Map<string | Class, AgentDefinition>();
  const codec = new Codec([...RUN_ERRORS, ...(options.classes ?? [])]);
  const tools = (): Iterable<RuntimeTool> => empty.app.assembly.tools.offered;
  const agent = (key: string | Class): AgentDefinition =>
    agents.get(key) ?? empty.app.toolAgents?.find(key) ?? noAgent(empty, key);
  const environment = { clock: new Clock(), codec, model: hooks.model, tools, agent } satisfies Environment;
  const runner = new Runner(options.store ?? memoryStore(), environment, () => empty.secrets, options.execute ?? true);
  const empty: EmptyApp = { app: new HeddleApp(runner), agents, environment };
  return empty;
}

/** Builds an app and checks all its wiring. It opens no store and runs no `onModuleInit`. Throws `StartupError`. */
export async function assembleApp(
  root: Class | DynamicModule,
  options: HeddleOptions,
  hooks: BootHooks,
  empty = emptyApp(options, hooks),
): Promise<HeddleApp> {
  const { app, agents, environment } = empty;
  const { runner } = app;
  const { codec } = environment;
  const container = Container.plan(root, {
    globals: [
      { provide: Clock, useValue: environment.clock },
      { provide: HeddleApp, useValue: app },
    ],
    overrides: hooks.overrides,
    outside: options.container,
    agentRef: (type) => new AgentRef(runner, type, true),
  });
  const assembly = (app.assembly = new Assembly(container, codec, hooks, agents));
  const failure = () => new StartupError(container.modules[0]?.name ?? 'the app', assembly.problems);
  checkKnownOptions('Heddle.create', options, 'Heddle.create', assembly);
  if (!checkShapes(options, assembly)) throw failure();
  const features = new FeatureSet(container, options.features ?? []);
  await container.instantiate();

  assembly.namedAppModel = options.model !== undefined;
  const model = assembly.model(options.model, 'Heddle.create');
  for (const provider of [...container.providers]) {
    assembly.tools.methodsOf(provider);
    if (provider.isAgent) await assembleAgent(provider, model, features, assembly);
  }
  attachFeatures(assembly);
  app.toolAgents = new ToolAgents(assembly, features, model);
  checkLeftovers(assembly);

  if (assembly.problems.length > 0) {
    // A tool provider may have opened a connection. The report matters more than a failure to close it.
    await container.destroy().catch(() => {});
    throw failure();
  }
  environment.clock = container.get(Clock);
  const resolver =
    container.providers.find(({ token }) => token === SecretsResolver) ??
    container.lookup(SecretsResolver, container.modules[0]);
  empty.secrets = resolver && (container.instanceOf(resolver) as SecretsResolver);
  return app;
}

/** Assembles an app, opens its store, initialises its providers and picks up its unfinished runs. */
export async function createApp(
  root: Class | DynamicModule,
  options: HeddleOptions,
  hooks: BootHooks,
): Promise<HeddleApp> {
  const app = await assembleApp(root, options, hooks);
  const { runner, assembly } = app;
  try {
    await runner.store.open(runner.environment.clock);
    await assembly.container.init();
    await runner.start();
    if (runner.store.durable) drainOnSigterm(app);
    return app;
  } catch (error) {
    await app.close({ timeoutMs: 0 }).catch(() => {});
    throw error;
  }
}

function checkLeftovers(assembly: Assembly): void {
  for (const { token, isAgent, module } of assembly.container.providers) {
    if (
      isAgent ||
      typeof token !== 'function' ||
      !agentOptionsOf(token as Class) ||
      assembly.agents.has(token as Class)
    )
      continue;
    assembly.report(token.name, `it has @Agent, but ${module.name} lists it in "providers".`, 'Move it to "agents".');
  }
  const names = new Set([...assembly.tools.offered].map((tool) => tool.spec.name));
  for (const name of assembly.hooks.toolOverrides?.keys() ?? []) {
    if (!names.has(name))
      assembly.report('overrideTool', `no agent has a tool named "${name}".`, `Use one of: ${[...names].join(', ')}.`);
  }
}

function noAgent({ app, agents }: EmptyApp, key: string | Class): never {
  const name = typeof key === 'string' ? JSON.stringify(key) : key?.name;
  // Assembly sets this last.
  if (!app.toolAgents) throw notAssembled(`The agent ${name}`);
  const known = [...agents.keys()].filter((id) => typeof id === 'string').join(', ') || 'none';
  throw new HeddleError(
    'UNKNOWN_AGENT',
    `This app has no agent ${name}. Its agents are: ${known}. List it in a module's "agents".`,
    { fatal: true },
  );
}
