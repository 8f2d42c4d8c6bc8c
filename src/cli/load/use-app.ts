import { assembleApp } from '../../app/create-app';
import type { HeddleApp } from '../../app/heddle-app';
import { HeddleError } from '../../errors/heddle-error';
import { StartupError } from '../../errors/startup-error';
import { Heddle, realModels } from '../../heddle';
import type { Model } from '../../llm/model';
import type { AgentDefinition } from '../../runtime/agent-definition';
import { misuse } from '../../runtime/errors';
import { UsageError } from '../command';
import type { AppSource } from './load-app';

/** Runs in memory end with the process anyway. Those in a durable store always get to a safe point. */
const MEMORY_CLOSE_MS = 1000;

/** Most apps name their model where they call `Heddle.create`, and that is no mistake in the module. */
export const UNNAMED_MODEL: Model = {
  provider: 'none',
  id: 'none',
  generate: () => Promise.reject(misuse('No model was given. Pass --model PROVIDER/ID.')),
};

/** Builds and checks the app. It needs no key, opens no store, runs no `onModuleInit` and executes no run. */
export async function withAssembledApp<T>(source: AppSource, use: (app: HeddleApp) => Promise<T> | T): Promise<T> {
  const options = { ...source.options, model: source.options.model ?? UNNAMED_MODEL, execute: false };
  const app = await assembleApp(source.root, options, { model: realModels(), ignoreKeys: true });
  try {
    return await use(app);
  } finally {
    await app.assembly.container.destroy();
  }
}

/** The same with its store open, to read and change stored runs. */
export function withStoredRuns<T>(source: AppSource, use: (app: HeddleApp) => Promise<T>): Promise<T> {
  return withAssembledApp(source, async (app) => {
    const { runner } = app;
    await runner.store.open(runner.environment.clock);
    try {
      return await use(app);
    } finally {
      await runner.close().finally(() => runner.store.close());
    }
  });
}

/** Starts the app as its own entry point would. */
export async function withRunningApp<T>({ root, options }: AppSource, use: (app: HeddleApp) => Promise<T>): Promise<T> {
  const app = await Heddle.create(root, options).catch((error: unknown) => {
    const lacksModel = error instanceof StartupError && error.problems.some(({ what }) => /needs a model/.test(what));
    if (!lacksModel) throw error;
    const fix = 'For this command, pass --model PROVIDER/ID or export `options = { model }` beside the module.';
    throw new HeddleError(error.code, `${error.message}\n\n${fix}`);
  });
  try {
    return await use(app);
  } finally {
    await app.close({ timeoutMs: app.runner.store.durable ? undefined : MEMORY_CLOSE_MS });
  }
}

export function agentsOf(app: HeddleApp): AgentDefinition[] {
  return [...new Set(app.assembly.agents.values())];
}

/** The agent that `--agent` names, or else the only one among `choices`. */
export function chooseAgent(app: HeddleApp, id: string | undefined, choices = agentsOf(app)): AgentDefinition {
  const named = agentsOf(app).find((agent) => agent.id === id);
  if (named) return named;
  if (id === undefined && choices.length === 1) return choices[0];
  if (choices.length === 0) throw new UsageError('The app has no agent. List one in a module\'s "agents".');
  const what = id === undefined ? 'The app has several agents.' : `The app has no agent "${id}".`;
  throw new UsageError(`${what} Pass --agent with one of: ${choices.map((agent) => agent.id).join(', ')}.`);
}
