import { agentOptionsOf, type ToolSource } from '../decorators/agent';
import type { Token } from '../decorators/module';
import { toolMetadata, type ToolOptions } from '../decorators/tool';
import { toError } from '../errors/to-error';
import type { RuntimeTool, Tools } from '../runtime/agent-definition';
import type { ToolProvider } from '../runtime/tool';
import type { Class } from '../schema/schema';
import { TOOL_NAME } from '../tools/tool-definition';
import { ToolRegistry } from '../tools/tool-registry';
import { agentTool } from './agent-tool';
import { type Assembly, mentionsAsk } from './assembly';
import { checkUndo } from './check-undo';
import type { ModuleInfo, ProviderInfo } from './container/container';
import { nameOf } from './container/tokens';
import { declaringClass } from './declaring-class';
import { checkKnownOptions } from './known-options';
import { methodOf } from './method-of';
import { methodTool } from './method-tools';

/** Builds each provider's tools once, and gathers them into registries. */
export class ToolCatalog {
  /** Every tool that some registry offers. */
  readonly offered = new Set<RuntimeTool>();
  /** By agent, the tools that its subgraphs and tasks list. */
  readonly nested = new Map<Class, Set<RuntimeTool>>();
  private readonly methods = new Map<ProviderInfo, RuntimeTool[]>();
  private readonly listed = new Map<ProviderInfo, Promise<readonly RuntimeTool[]>>();

  constructor(private readonly assembly: Assembly) {}

  /** The registry for a `tools` list, as seen from `module`. `own` is the provider whose own methods join in. */
  async registry(
    sources: readonly ToolSource[],
    module: ModuleInfo,
    where: string,
    own?: ProviderInfo,
  ): Promise<Tools> {
    const listed = await Promise.all(sources.map((source, index) => this.resolve(source, index, module, where)));
    const byName = new Map<string, RuntimeTool>();
    for (const tool of new Set([...(own ? this.methodsOf(own) : []), ...listed.flat()])) {
      const { name } = tool.spec;
      const twin = byName.get(name);
      if (twin) {
        const what = `two tools are named "${name}": ${twin.where} and ${tool.where}.`;
        this.assembly.report(
          where,
          what,
          'Rename one with @Tool({ name }), or list only one of them. McpTools takes a "prefix".',
        );
      }
      this.check(tool);
      const execute = this.assembly.hooks.toolOverrides?.get(name);
      byName.set(name, execute ? { ...tool, execute } : tool);
      this.offered.add(tool);
    }
    return new ToolRegistry([...byName.values()]);
  }

  /** The tools for a provider's `@Tool` methods. */
  methodsOf(provider: ProviderInfo): RuntimeTool[] {
    let tools = this.methods.get(provider);
    if (!tools) {
      const instance = this.assembly.container.instanceOf(provider);
      const type = declaringClass(provider, instance, toolMetadata);
      tools = type ? [...toolMetadata.of(type)].flatMap((entry) => this.toolFor(type, instance, ...entry) ?? []) : [];
      this.methods.set(provider, tools);
    }
    return tools;
  }

  private toolFor(
    type: Class,
    instance: unknown,
    member: string,
    [options, twin]: readonly ToolOptions[],
  ): RuntimeTool | void {
    const { assembly } = this;
    const where = `${type.name}.${member}`;
    if (twin) assembly.report(where, 'it has @Tool twice.', 'Put all its options in one.');
    checkKnownOptions('@Tool', options, where, assembly);
    const method = methodOf(type, member);
    if (!method) {
      return assembly.report(where, '@Tool is on a property.', 'Write it as a method, not as an arrow function.');
    }
    const tool = assembly.compiling(() => methodTool(type, member, options, instance));
    if (tool && !tool.idempotent && mentionsAsk(method)) {
      const fix = 'Mark it @Tool({ idempotent: true }).';
      assembly.report(where, 'it calls ctx.ask, but cannot start again after the pause.', fix);
    }
    if (tool) this.check(tool);
    if (options.undo !== undefined) checkUndo(type, member, options.undo, instance, assembly);
    return tool;
  }

  private async resolve(
    source: ToolSource,
    index: number,
    module: ModuleInfo,
    where: string,
  ): Promise<readonly RuntimeTool[]> {
    if (typeof source === 'object' && source?.spec) return [source];
    if (!['function', 'string', 'symbol'].includes(typeof source)) {
      const what = source === undefined ? 'undefined, which usually means a circular file import' : 'no tool';
      this.assembly.report(
        where,
        `item ${index} of "tools" is ${what}.`,
        'List a provider class, an agent class or the result of tool().',
      );
      return [];
    }
    const token = source as Token;
    const provider = this.assembly.container.lookup(token, module);
    if (!provider) {
      const { what, fix } = this.assembly.container.explainMissing(token, module);
      this.assembly.report(where, `"tools" lists ${nameOf(token)}. ${what}`, fix);
      return [];
    }
    if (!this.listed.has(provider)) this.listed.set(provider, this.toolsOf(provider, where));
    return this.listed.get(provider)!;
  }

  private async toolsOf(provider: ProviderInfo, where: string): Promise<readonly RuntimeTool[]> {
    const { assembly } = this;
    const name = nameOf(provider.token);
    if (provider.isAgent)
      return agentOptionsOf(provider.token as Class) ? [agentTool(provider.token as Class, assembly)] : [];

    const instance = assembly.container.instanceOf(provider) as Partial<ToolProvider> | undefined;
    if (typeof instance?.listTools !== 'function' || toolMetadata.of(instance.constructor as Class).has('listTools')) {
      if (instance !== undefined && !declaringClass(provider, instance, toolMetadata)) {
        const isAgent = typeof provider.token === 'function' && agentOptionsOf(provider.token as Class);
        const fix = isAgent
          ? `Move ${name} from "providers" to "agents".`
          : `Add @Tool() to a method of ${name}, or take it off the list.`;
        assembly.report(where, `"tools" lists ${name}, which has no @Tool method.`, fix);
      }
      return this.methodsOf(provider);
    }
    try {
      const listed = await instance.listTools();
      if (Array.isArray(listed) && listed.every((tool) => tool?.spec)) return [...this.methodsOf(provider), ...listed];
      assembly.report(`${name}.listTools`, 'it did not return a list of tools.', 'Make each one with tool().');
      return [];
    } catch (error) {
      assembly.report(
        `${name}.listTools`,
        `it threw: ${toError(error).message}`,
        'Fix the cause: an agent cannot start without its tools.',
      );
      return [];
    }
  }

  private check({ spec, schema, where, timeoutMs, maxResultLength, approvalTimeoutMs, undo }: RuntimeTool): void {
    const { assembly } = this;
    for (const type of schema.classes) assembly.codec.know(type);
    if (typeof spec.name !== 'string' || !TOOL_NAME.test(spec.name)) {
      const fix =
        'Give it a "name" (an "id" for an agent) of up to 64 ASCII letters, digits, _ and -, starting with a letter or _.';
      assembly.report(where, `${JSON.stringify(spec.name)} is not a tool name that providers accept.`, fix);
    }
    if (undo !== undefined && typeof undo !== 'function') {
      assembly.report(where, '"undo" is not a function.', 'Give tool() a function of the arguments and the result.');
    }
    for (const [option, value] of Object.entries({ timeoutMs, maxResultLength, approvalTimeoutMs })) {
      if (value !== undefined && !(value > 0))
        assembly.report(where, `"${option}" is ${value}.`, 'Give a positive number, or leave it out.');
    }
  }
}
