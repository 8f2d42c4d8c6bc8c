import type { AgentOptions } from '../decorators/agent';
import { HeddleError } from '../errors/heddle-error';
import type { Problem } from '../errors/startup-error';
import { toError } from '../errors/to-error';
import type { Model } from '../llm/model';
import type { AgentDefinition, AgentStrategy, Tools } from '../runtime/agent-definition';
import { RunContext } from '../runtime/run-context';
import type { Codec } from '../schema/codec';
import { compileSchema } from '../schema/compile-schema';
import type { Class, Schema, SchemaSource } from '../schema/schema';
import { SchemaError } from '../schema/schema-error';
import { isUserClass } from '../schema/values';
import type { Container, ModuleInfo } from './container/container';
import type { BootHooks } from './options';
import { ToolCatalog } from './tool-catalog';

/** An agent while it is being assembled. */
export interface AgentHost {
  readonly type: Class;
  /** Undefined if a problem kept it from being constructed. Check whatever can be checked without it. */
  readonly instance: object | undefined;
  readonly module: ModuleInfo;
  readonly options: AgentOptions;
  readonly model: Model | undefined;
  readonly tools: Tools;
}

/** One kind of agent: how to recognise its class, and how to turn its members into a strategy. */
export interface AgentKind {
  /** The decorators that mark it, for errors. */
  readonly marks: string;
  applies(host: AgentHost): boolean;
  /** Reports each mistake to `assembly.report`, and may then return nothing. */
  build(host: AgentHost, assembly: Assembly): AgentStrategy | undefined | Promise<AgentStrategy | undefined>;
}

/** What startup has at hand while it turns metadata into agents, and where it gathers the problems. */
export class Assembly {
  readonly tools = new ToolCatalog(this);
  /** The app was given a model, even if it turned out to be unusable. */
  namedAppModel = false;
  private readonly found = new Map<string, Problem>();
  private readonly checkedModels = new Set<Model>();

  constructor(
    readonly container: Container,
    readonly codec: Codec,
    readonly hooks: BootHooks,
    readonly agents: Map<string | Class, AgentDefinition>,
  ) {}

  get problems(): Problem[] {
    return [...this.container.problems, ...this.found.values()];
  }

  /** The same problem found twice is reported once. */
  report(where: string, what: string, fix: string): void {
    this.found.set(`${where}\n${what}`, { where, what, fix });
  }

  /** For what is assembled after startup: gives the problems reported since, and forgets them. */
  takeProblems(): Problem[] {
    const problems = [...this.found.values()];
    this.found.clear();
    return problems;
  }

  /** Runs something that compiles a schema, and reports its problems in place of throwing them. */
  compiling<T>(compile: () => T): T | undefined {
    try {
      return compile();
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      for (const { where, what, fix } of error.problems) this.report(where, what, fix);
      return undefined;
    }
  }

  schema(source: SchemaSource | undefined): Schema | undefined {
    const schema = source && this.compiling(() => compileSchema(source));
    for (const type of schema?.classes ?? []) this.codec.know(type);
    return schema;
  }

  /** Lets the journal hold instances of the classes in a method's signature. */
  knowSignature(type: Class, member: string): void {
    const parameters = (Reflect.getMetadata('design:paramtypes', type.prototype, member) ?? []) as unknown[];
    const [input] = parameters;
    for (const candidate of [input, Reflect.getMetadata('design:returntype', type.prototype, member) as unknown]) {
      if (isUserClass(candidate) && candidate !== RunContext) this.codec.know(candidate as Class);
    }
  }

  /** Resolves a model that `where` names, and reports what is wrong with it. */
  model(given: Model | string | undefined, where: string): Model | undefined {
    if (given === undefined) return undefined;
    try {
      const model = this.hooks.model(given);
      if (typeof model?.generate !== 'function') {
        throw new HeddleError('UNKNOWN_MODEL', 'It is neither a model nor a model name.', { fatal: true });
      }
      if (!this.checkedModels.has(model) && !this.hooks.ignoreKeys) {
        for (const { what, fix } of model.check?.() ?? []) this.report(where, what, fix);
      }
      this.checkedModels.add(model);
      return model;
    } catch (error) {
      this.report(
        where,
        `"model" cannot be used. ${toError(error).message}`,
        "Pass a model such as openai('gpt-5.5'), or a string 'provider/id'.",
      );
      return undefined;
    }
  }
}

/** Whether a method plainly calls a model. One that does so through a helper is found out at its first request. */
export function mentionsModel(method: unknown): boolean {
  return (
    typeof method === 'function' &&
    /\.(requestLLM|requestStructured|sendToolResults)\(/.test(Function.prototype.toString.call(method))
  );
}

/** Whether a method plainly waits for a person, which it may do only if it is idempotent. */
export function mentionsAsk(method: unknown): boolean {
  return typeof method === 'function' && /\b(ctx|context)\.ask\(/.test(Function.prototype.toString.call(method));
}

/** Whether a method plainly runs tools, and so may wait for an approval. */
export function mentionsTools(method: unknown): boolean {
  return (
    typeof method === 'function' && /\.executeTools\(|\buseTools: true/.test(Function.prototype.toString.call(method))
  );
}
