import { checkArguments, checkParameters, checkSampling, checkStrict, demand, NAME, onlyKeys } from './rules';
import { argumentsOf, pieces } from './script';

export function check(body) {
  onlyKeys(
    body,
    'model input instructions tools tool_choice stream store include temperature top_p ' +
      'max_output_tokens text reasoning service_tier',
  );
  checkSampling(body, body.reasoning?.effort);
  demand(!(body.max_output_tokens < 16), "Invalid 'max_output_tokens': integer below minimum value.");
  demand(!body.tool_choice || body.tools?.length > 0, "'tool_choice' needs 'tools'.");
  for (const tool of body.tools ?? []) {
    demand(NAME.test(tool.name) && typeof tool.strict === 'boolean', 'Invalid tool.');
    checkParameters(tool.parameters);
    if (tool.strict) checkStrict(tool.parameters, 'openai');
  }
  if (body.text?.format.strict) checkStrict(body.text.format.schema, 'openai');
  demand(body.input.length > 0, "Missing required parameter: 'input'.");

  const ids = body.input.flatMap((item) => item.id ?? []);
  demand(new Set(ids).size === ids.length, 'Duplicate item found.');
  const open = new Set();
  body.input.forEach((item, at) => {
    // This server numbers the items of a reply, so that it can tell which belong together.
    const [, serial, position] = /_(\d+)_(\d+)$/.exec(item.id ?? '') ?? [];
    if (item.type === 'reasoning') {
      demand(item.encrypted_content === `sealed for ${body.model}`, 'The encrypted content could not be verified.');
      demand(
        body.input[at + 1]?.id?.endsWith(`_${serial}_1`),
        "Item of type 'reasoning' was provided without its required following item.",
      );
    } else if (position === '1') {
      demand(body.input[at - 1]?.id === `rs_${serial}_0`, "Item was provided without its required 'reasoning' item.");
    }
    if (item.type === 'function_call') {
      demand(/^.{1,64}$/.test(item.call_id) && !open.has(item.call_id) && NAME.test(item.name), 'Invalid call.');
      checkArguments(item.arguments);
      open.add(item.call_id);
    }
    if (item.type === 'function_call_output')
      demand(open.delete(item.call_id), 'No tool call found for function call output.');
    for (const part of [item.content, item.output].filter(Array.isArray).flat()) {
      demand(
        (item.role === 'assistant' ? /^output_text$/ : /^input_(text|image|file)$/).test(part.type),
        `Invalid value: '${part.type}'.`,
      );
    }
  });
  demand(open.size === 0, 'No tool output found for function call.');
}

export function render(reply, { body, serial }) {
  const output = [];
  const id = (prefix) => `${prefix}_${serial}_${output.length + (reply.reasoning ? 0 : 2)}`;
  if (reply.reasoning) {
    const summary = [{ type: 'summary_text', text: reply.reasoning }];
    output.push({ type: 'reasoning', id: id('rs'), summary, encrypted_content: `sealed for ${body.model}` });
  }
  if (reply.text !== undefined) {
    const content = [{ type: 'output_text', text: reply.text, annotations: [] }];
    output.push({
      type: 'message',
      id: id('msg'),
      role: 'assistant',
      phase: reply.toolCalls ? 'commentary' : 'final_answer',
      content,
    });
  }
  for (const [index, call] of (reply.toolCalls ?? []).entries()) {
    const call_id = call.id ?? `call_${serial}_${index}`;
    output.push({ type: 'function_call', id: id('fc'), call_id, name: call.name, arguments: argumentsOf(call) });
  }
  const response = {
    status: reply.cut ? 'incomplete' : 'completed',
    error: null,
    incomplete_details: reply.cut ? { reason: 'max_output_tokens' } : null,
    output,
    usage: {
      input_tokens: 150,
      output_tokens: 20,
      input_tokens_details: { cached_tokens: 100 },
      output_tokens_details: { reasoning_tokens: 5 },
    },
  };
  if (!body.stream) return response;
  const kinds = {
    reasoning: 'reasoning_summary_text',
    message: 'output_text',
    function_call: 'function_call_arguments',
  };
  return [
    { type: 'response.created', response: { status: 'in_progress', output: [] } },
    ...output.flatMap((item, output_index) => [
      {
        type: 'response.output_item.added',
        output_index,
        item: { ...item, arguments: '', content: [], encrypted_content: 'unfinished' },
      },
      ...pieces(item.arguments ?? (item.content ?? item.summary)[0].text).map((delta) => {
        return { type: `response.${kinds[item.type]}.delta`, item_id: item.id, output_index, delta };
      }),
      { type: 'response.output_item.done', output_index, item },
    ]),
    { type: `response.${response.status}`, response },
  ];
}
