import type { ToolSpec } from '../llm/model';
import type { Schema } from '../schema/schema';

export type Arguments = Record<string, unknown>;

/** Declared as a method, so that a rule may name the types of positional arguments, which TypeScript cannot infer. */
type Rule<Args, Context> = { rule(args: Args, ctx: Context): boolean | Promise<boolean> }['rule'];

/** How a tool runs. `@Tool` and `tool()` take the same settings. */
export interface ToolSettings<Args, Context> {
  /** A person must approve each call, or each call for which this returns true or throws. */
  readonly approval?: boolean | Rule<Args, Context>;
  /** An approval that has had no answer for this long is denied. */
  readonly approvalTimeoutMs?: number;
  /** It is safe to start the tool again after a crash or a pause. */
  readonly idempotent?: boolean;
  readonly timeoutMs?: number;
  /** In characters, 100,000 by default. The model is told when a result was cut. */
  readonly maxResultLength?: number;
}

/** What an undo knows of the run that it is rolling back. */
export interface UndoContext {
  readonly runId: string;
  readonly user: string | undefined;
  readonly secrets: Readonly<Record<string, string>>;
  /** That of the call, with `:undo` after it. */
  readonly idempotencyKey: string;
}

/** A tool that is ready to offer and to run. */
export interface ToolDefinition<Context> extends ToolSettings<Arguments, Context> {
  readonly spec: ToolSpec;
  readonly schema: Schema<Arguments>;
  /** Where it is declared, such as `Orders.refund`. */
  readonly where: string;
  /** Once a call to it succeeds, the basic loop stops and asks the model nothing more. */
  readonly endsLoop?: boolean;
  execute(args: Arguments, ctx: Context): unknown;
  undo?(args: Arguments, result: unknown, ctx: UndoContext): unknown;
}

/** The names that every provider accepts. */
export const TOOL_NAME = /^[A-Za-z_][A-Za-z0-9_-]{0,63}$/;
