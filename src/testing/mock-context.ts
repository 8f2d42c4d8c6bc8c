import { methodTool } from '../app/method-tools';
import { toolMetadata } from '../decorators/tool';
import { Clock } from '../journal/clock';
import type { RunRecord } from '../journal/run-record';
import type { Secrets } from '../journal/secrets';
import { History } from '../llm/history';
import type { Message } from '../llm/message';
import type { Model } from '../llm/model';
import type { AgentDefinition, RuntimeTool } from '../runtime/agent-definition';
import { misuse } from '../runtime/errors';
import type { RunEvent } from '../runtime/events';
import { Execution } from '../runtime/execution';
import { Listeners } from '../runtime/listeners';
import { conform, frameFor } from '../runtime/run-agent';
import type { RunContext } from '../runtime/run-context';
import { Scope } from '../runtime/scope';
import { Storage } from '../runtime/storage';
import { Codec } from '../schema/codec';
import { compileSchema } from '../schema/compile-schema';
import type { Class, SchemaSource } from '../schema/schema';
import { basicStrategy } from '../strategies/basic';
import { ToolRegistry } from '../tools/tool-registry';
import { NO_MODEL } from './test';

export interface MockContextOptions {
  readonly model?: Model;
  /** Instances with `@Tool` methods, or results of `tool()`. They run without approval. */
  readonly tools?: readonly object[];
  readonly user?: string;
  readonly secrets?: Secrets;
  readonly storage?: Readonly<Record<string, unknown>>;
  readonly history?: readonly Message[];
  /** What `ctx.ask` returns, in order. */
  readonly answers?: readonly unknown[];
  /** Classes whose instances the method keeps in storage or returns from steps. */
  readonly classes?: readonly Class[];
  readonly signal?: AbortSignal;
}

/** A working `RunContext` with no app around it, to call one tool, node, action or strategy method alone. */
export function mockContext(options: MockContextOptions = {}): RunContext & { readonly events: RunEvent[] } {
  const { model = NO_MODEL, user, signal } = options;
  const events: RunEvent[] = [];
  const agent = standIn(model, options.tools ?? []);
  agent.listeners.add('*', (event) => events.push(event));

  const run: RunRecord = {
    id: 'test-run',
    sessionId: 'test-session',
    agent: agent.id,
    user,
    status: 'running',
    createdAt: 0,
    updatedAt: 0,
    state: { input: '' },
  };
  const environment = {
    clock: new Clock(),
    codec: new Codec(options.classes),
    model: () => model,
    agent: () => lacking('run another agent'),
  };
  const execution = new Execution(environment, { run, takenOver: false, append() {}, update: async () => run }, 0);
  if (options.secrets) execution.useSecrets(options.secrets);
  const scope = (execution.root = new Scope(
    execution,
    undefined,
    '0',
    frameFor(agent, new History(0), new Storage(0), false),
  ));
  if (signal?.aborted) scope.stop(signal.reason);
  signal?.addEventListener('abort', () => scope.stop(signal.reason), { once: true });

  const { ctx } = scope;
  for (const message of options.history ?? []) ctx.history.append(message);
  for (const [key, value] of Object.entries(options.storage ?? {})) ctx.storage.set(key, value);
  const answers = [...(options.answers ?? [])];
  const ask = async (question: string, schema: SchemaSource = String): Promise<unknown> =>
    answers.length > 0
      ? conform(compileSchema(schema), answers.shift(), 'The answer')
      : lacking(`answer ${JSON.stringify(question)} without more "answers"`);
  return Object.assign(ctx, { events, ask });
}

function standIn(model: Model, hosts: readonly object[]): AgentDefinition {
  const tools = hosts.flatMap((host, index): RuntimeTool[] => {
    if ('spec' in host) return [host as RuntimeTool];
    const type = host.constructor as Class;
    const members = [...toolMetadata.of(type)];
    if (members.length === 0) {
      throw misuse(
        `Item ${index} of "tools" has no @Tool method. A mock context takes instances, such as new Orders().`,
      );
    }
    return members.map(([member, [options]]) => methodTool(type, member, options, host));
  });
  return {
    id: 'TestAgent',
    type: Object,
    description: '',
    strategy: basicStrategy,
    model,
    params: {},
    tools: new ToolRegistry(tools.map((tool) => ({ ...tool, approval: false }))),
    parallelTools: false,
    maxIterations: 1000,
    prompt: [],
    listeners: new Listeners(),
    wrapModel: [],
    wrapTool: [],
    wrapAgent: [],
  };
}

function lacking(what: string): never {
  throw misuse(`A mock context cannot ${what}. Use Test.createTestingModule for whole runs.`);
}
