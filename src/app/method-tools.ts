import { agentOptionsOf } from '../decorators/agent';
import type { ToolOptions } from '../decorators/tool';
import type { RuntimeTool } from '../runtime/agent-definition';
import { misuse } from '../runtime/errors';
import { RunContext } from '../runtime/run-context';
import { descriptionOf } from '../schema/descriptions';
import { compileParameters } from '../schema/parameters';
import type { Class } from '../schema/schema';

type Methods = Record<string, (...args: unknown[]) => unknown>;

/** The tool for one `@Tool` method. Throws `SchemaError` if its parameters cannot be described. */
export function methodTool(type: Class, member: string, options: ToolOptions, instance: unknown): RuntimeTool {
  const { name = member, schema: source, parameterNames: names, undo, ...settings } = options;
  const { schema, toArguments } = compileParameters(type, member, { contextType: RunContext, schema: source, names });
  const description = descriptionOf(type, member) ?? descriptionOf(type) ?? '';
  return {
    idempotent: agentOptionsOf(type)?.idempotent,
    ...settings,
    spec: { name, description, parameters: schema.json },
    schema,
    where: `${type.name}.${member}`,
    // Looked up at each call, so that a spy or a fake provider takes effect.
    execute(args, ctx) {
      const host = instance as Methods;
      if (!host[member]) throw misuse(`What stands in for ${type.name} has no method "${member}". Add it to the fake.`);
      return host[member](...toArguments(args, ctx));
    },
    undo: undo === undefined ? undefined : (...given) => (instance as Methods)[undo](...given),
  };
}
