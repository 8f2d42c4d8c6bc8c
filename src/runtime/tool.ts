import { compileSchema } from '../schema/compile-schema';
import { fromJsonSchema } from '../schema/json-schema';
import type { Described, JsonSchema, Schema, SchemaSource } from '../schema/schema';
import type { Arguments, ToolSettings, UndoContext } from '../tools/tool-definition';
import type { RuntimeTool } from './agent-definition';
import type { RunContext } from './run-context';

export interface ToolInit<Args, Result = unknown> extends ToolSettings<Args, RunContext> {
  readonly name: string;
  readonly description?: string;
  /** The arguments as JSON Schema, which the model gets unchanged. */
  readonly parameters?: JsonSchema;
  execute(args: Args, ctx: RunContext): Result;
  /** Reverses a call when its run is rolled back. */
  undo?(args: Args, result: Awaited<Result>, ctx: UndoContext): unknown;
}

/** A provider whose tools are known only once it exists. List it in `tools` like any other. */
export interface ToolProvider {
  listTools(): readonly RuntimeTool[] | Promise<readonly RuntimeTool[]>;
}

const NO_PARAMETERS = { type: 'object', properties: {} };

/** Makes a tool at run time, from JSON Schema in `parameters` or from a DTO class or Standard Schema in `schema`. */
export function tool<Source extends SchemaSource = never, Result = unknown>(
  init: ToolInit<[Source] extends [never] ? Arguments : Described<Source>, Result> & { readonly schema?: Source },
): RuntimeTool {
  const { name, description = '', parameters = NO_PARAMETERS, schema: source, ...settings } = init;
  const schema = (source ? compileSchema(source) : fromJsonSchema(parameters)) as Schema<Arguments>;
  const spec = {
    name,
    description,
    parameters: schema.json,
    ...(init.parameters && !source && { verbatim: true as const }),
  };
  return { ...(settings as Pick<RuntimeTool, 'execute'>), spec, schema, where: `The tool ${name}` };
}
