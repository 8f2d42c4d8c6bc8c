import type { ToolCall } from '../llm/message';
import { describeIssues, type Parsed } from '../schema/schema';
import type { Arguments, ToolDefinition } from './tool-definition';
import type { ToolRegistry } from './tool-registry';

/** A call that may run, or what to tell the model instead. */
export type Checked<Context> =
  | { readonly tool: ToolDefinition<Context>; readonly args: Arguments; readonly refusal?: undefined }
  | { readonly refusal: string };

export function checkCall<Context>(
  tools: ToolRegistry<Context>,
  call: ToolCall,
): Checked<Context> | Promise<Checked<Context>> {
  const tool = tools.get(call.name);
  if (!tool) return { refusal: `There is no tool named ${JSON.stringify(call.name)}. ${tools.describe()}` };
  if (call.invalid?.reason === 'truncated') {
    return {
      refusal: `The arguments for ${call.name} were cut off at the token limit, so it was not run. Call it with shorter ones.`,
    };
  }
  if (call.invalid) {
    const sent = call.invalid.text.slice(0, 200);
    return {
      refusal: `The arguments for ${call.name} are not a valid JSON object, so it was not run. They began: ${sent}`,
    };
  }

  const conclude = (parsed: Parsed<Arguments>): Checked<Context> =>
    parsed.issues
      ? { refusal: `The arguments for ${call.name} are invalid, so it was not run:\n${describeIssues(parsed.issues)}` }
      : { tool, args: parsed.value };
  const parsed = tool.schema.parse(call.args);
  return 'then' in parsed ? parsed.then(conclude) : conclude(parsed);
}
