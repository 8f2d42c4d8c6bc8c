import { agentOptionsOf } from '../decorators/agent';
import type { RuntimeTool } from '../runtime/agent-definition';
import { runSubAgent } from '../runtime/run-agent';
import { compileSchema } from '../schema/compile-schema';
import { descriptionOf } from '../schema/descriptions';
import { underField } from '../schema/nest-schema';
import type { Class, Parsed, Schema } from '../schema/schema';
import type { Arguments } from '../tools/tool-definition';
import type { Assembly } from './assembly';

/** The agent class behind each tool that is an agent. */
export const agentBehind = new WeakMap<RuntimeTool, Class>();

/** An agent as a tool. It runs inside the caller's run, so it pauses, resumes and is cancelled with it. */
export function agentTool(type: Class, assembly: Assembly): RuntimeTool {
  const { id = type.name, input } = agentOptionsOf(type)!;
  const given = assembly.schema(input) ?? compileSchema(String);
  const direct = given.json.type === 'object';
  const schema = direct ? (given as Schema<Arguments>) : underInput(given);
  const tool: RuntimeTool = {
    spec: { name: id, description: descriptionOf(type) ?? `Hands a task to the ${id} agent.`, parameters: schema.json },
    schema,
    where: type.name,
    idempotent: true,
    execute: (args, { scope }) =>
      runSubAgent(scope, scope.execution.environment.agent(type), direct ? args : args.input),
  };
  agentBehind.set(tool, type);
  return tool;
}

/** A tool's arguments are an object, so any other input goes in the field `input`. */
function underInput(inner: Schema): Schema<Arguments> {
  const wrap = (parsed: Parsed<unknown>): Parsed<Arguments> =>
    parsed.issues
      ? {
          issues: parsed.issues.map((issue) => ({
            ...issue,
            path: /^$|^\[/.test(issue.path) ? `input${issue.path}` : `input.${issue.path}`,
          })),
        }
      : { value: { input: parsed.value } };
  return {
    json: underField('input', inner.json),
    classes: inner.classes,
    parse(args) {
      const parsed = inner.parse((args as Arguments | null)?.input);
      return 'then' in parsed ? parsed.then(wrap) : wrap(parsed);
    },
  };
}
