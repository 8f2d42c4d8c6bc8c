import type { Model, ModelParams, ToolChoice } from '../../llm/model';
import type { RuntimeTool, Tools } from '../../runtime/agent-definition';
import type { RunContext } from '../../runtime/run-context';
import type { Class, Schema, SchemaSource } from '../../schema/schema';
import type { Body } from './graph';

/** A predefined node. The functions of `nodes` make them. */
export class GraphNode<Input, Output> {
  declare readonly '~node': (input: Input) => Output;

  /** `build` is called at startup, once for each place that the node is used in. */
  constructor(readonly build: (site: Site) => Body | Promise<Body>) {}
}

/** A predefined node, or a function like a node's method. */
export type Work<Input, Output> =
  GraphNode<Input, Output> | ((input: Input, ctx: RunContext) => Output | Promise<Output>);

export type NodeInput<Member> =
  Member extends GraphNode<infer Input, unknown>
    ? Input
    : Member extends (input: infer Input, ...rest: never[]) => unknown
      ? Input
      : never;

export type NodeOutput<Member> =
  Member extends GraphNode<never, infer Output>
    ? Output
    : Member extends (...args: never[]) => infer Output
      ? Awaited<Output>
      : never;

/** Fixed text, or text made from the node's input. */
export type Text<Input> = string | ((input: Input, ctx: RunContext) => string | Promise<string>);

type ToolSource = (abstract new (...args: never[]) => unknown) | string | symbol | RuntimeTool;

/** Lets the model narrow the tools down each time that a subgraph is entered. */
export interface ToolSelection<Input> {
  /** The task that the tools are for. */
  readonly selectFor: Text<Input>;
  /** What it chooses from: by default, the tools on offer around the subgraph. */
  readonly from?: readonly ToolSource[];
}

/** What a subgraph or a task may change for as long as it runs. What it leaves out is inherited. */
export interface Settings<Input = never> extends ModelParams {
  /** The only tools that are offered or may run here. `[]` is none. */
  readonly tools?: readonly ToolSource[] | ToolSelection<Input>;
  readonly model?: Model | string;
  /** In place of the agent's `systemPrompt` and `prompt`. */
  readonly systemPrompt?: string;
  /** With `'fresh'` it sees only the system prompt, and its own messages are dropped when it ends. */
  readonly history?: 'shared' | 'fresh';
}

/** `Settings` with the names resolved. */
export interface Resolved {
  readonly model?: Model;
  readonly params: ModelParams;
  readonly tools: Tools;
  /** The tools on offer around it stay so, beside `tools`. */
  readonly inherits: boolean;
  /** The place inside, where these settings hold. */
  readonly site: Site;
}

/** The place that a node is used in, and what startup can do for it there. Mistakes go to the startup report. */
export interface Site {
  /** Such as `Support.classify`. */
  readonly where: string;
  /** The nodes that lead here, this one included. */
  readonly path: readonly string[];
  report(what: string, fix: string): void;
  schema(source: SchemaSource): Schema;
  /** Notes that the node asks a model, and checks what it asks for. */
  requests(options?: ModelParams & { readonly model?: Model | string; readonly toolChoice?: ToolChoice }): void;
  needsTool(name: string): void;
  needsAgent(type: Class): void;
  /** `label` extends the path, to tell the parts of one node apart. */
  build(work: Work<never, unknown>, label?: string): Promise<Body>;
  resolve(settings: Settings): Promise<Resolved>;
  subgraph(type: Class, settings: Settings): Promise<Body>;
}

export function textFor<Input>(text: Text<Input>, input: unknown, ctx: RunContext): string | Promise<string> {
  return typeof text === 'function' ? text(input as Input, ctx) : text;
}

/** Reports an option that is not a whole number of 1 or more. */
export function checkCount(site: Pick<Site, 'report'>, option: string, value: number): void {
  if (!(Number.isInteger(value) && value >= 1))
    site.report(`"${option}" is ${value}.`, 'Give a whole number of 1 or more.');
}
