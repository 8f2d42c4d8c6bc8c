import {
  checkArguments,
  checkParameters,
  checkSampling,
  checkStrict,
  demand,
  NAME,
  onlyKeys,
  subschemas,
} from './rules';
import { argumentsOf, pieces } from './script';

const FIELDS =
  'model messages tools tool_choice stream stream_options temperature top_p max_tokens stop response_format';
const OWN_FIELDS = {
  openai: 'max_completion_tokens n reasoning_effort service_tier',
  deepseek: 'thinking reasoning_effort',
  openrouter: 'reasoning',
  dashScope: 'enable_thinking',
  mistral: 'n',
};

export function check(body, provider: string) {
  const vendor = provider === 'azureOpenAI' ? 'openai' : provider;
  onlyKeys(body, `${FIELDS} ${OWN_FIELDS[vendor] ?? 'reasoning_effort'}`);
  demand(!body.stream_options || (body.stream && vendor !== 'mistral'), 'stream_options is not allowed here.');
  demand(!body.tools || body.tools.length > 0, "Invalid 'tools': empty array.");
  demand(!body.tool_choice || body.tools, "'tool_choice' is only allowed when 'tools' are specified.");
  for (const { function: tool } of body.tools ?? []) {
    demand(NAME.test(tool.name), 'Invalid tool name.');
    checkParameters(tool.parameters);
    if (tool.strict) checkStrict(tool.parameters, 'openai');
    if (vendor === 'gemini')
      demand(
        subschemas(tool.parameters).every((node) => !node.$schema && !node.const),
        'Unknown name.',
      );
  }
  const format = body.response_format;
  if (format?.json_schema?.strict) checkStrict(format.json_schema.schema, 'openai');
  demand(format?.type !== 'json_object' || /json/i.test(JSON.stringify(body.messages)), "The prompt must say 'json'.");
  if (vendor === 'openai') {
    checkSampling(body, body.reasoning_effort);
    demand(!body.max_tokens || body.model.startsWith('gpt-4'), "Unsupported parameter: 'max_tokens'.");
    const reasons = (body.reasoning_effort ?? (/^gpt-(5\.[5-9]|6)/.test(body.model) ? 'medium' : 'none')) !== 'none';
    demand(
      !(body.tools && reasons && /^gpt-(5\.[4-9]|6)/.test(body.model)),
      'Function tools with reasoning are not supported.',
    );
  }
  if (vendor === 'deepseek') {
    demand(format?.type !== 'json_schema', 'This response_format type is unavailable now');
    demand(!body.tool_choice || body.model === 'deepseek-chat', 'Thinking mode does not support this tool_choice');
  }
  demand(vendor !== 'lmStudio' || typeof body.tool_choice !== 'object', "Invalid tool_choice type: 'object'.");
  checkMessages(body.messages, vendor);
}

function checkMessages(messages, vendor: string) {
  const ordered = vendor !== 'openai';
  demand(messages.length > 0, "Invalid 'messages': empty array.");
  demand(!ordered || ['user', 'tool'].includes(messages.at(-1).role), 'Expected last role User or Tool.');
  demand(
    !ordered || messages.find(({ role }) => role !== 'system').role === 'user',
    'The first turn must be a user turn.',
  );
  let open: string[] = [];
  messages.forEach((message, at) => {
    const { role, content, tool_calls: calls } = message;
    const previous = messages[at - 1]?.role;
    const reasoning = /^(openai|mistral|gemini)$/.test(vendor) ? '' : 'reasoning_content reasoning reasoning_details';
    onlyKeys(message, `role content tool_calls tool_call_id ${reasoning}`);
    demand(content?.length > 0 || calls?.length > 0, 'A message must have content or tool_calls.');
    demand(!ordered || role !== 'system' || at === 0, 'System message must be at the beginning.');
    demand(!ordered || role === 'tool' || role !== previous, 'Conversation roles must alternate.');
    demand(vendor !== 'mistral' || role !== 'user' || previous !== 'tool', "Unexpected role 'user' after role 'tool'");
    if (Array.isArray(content)) content.forEach((part) => checkContent(part, role, vendor));
    if (role === 'tool')
      return demand(open.shift() === message.tool_call_id, "A 'tool' message must answer the next call.");
    demand(open.length === 0, "'tool_calls' must be followed by a tool message for each id.");
    open = (calls ?? []).map((call) => call.id);
    demand(new Set(open).size === open.length, 'Duplicate tool call id.');
    for (const call of calls ?? []) {
      demand(
        (vendor === 'mistral' ? /^[a-zA-Z0-9]{9}$/ : /^.{1,40}$/).test(call.id),
        `Invalid tool call id ${call.id}.`,
      );
      demand(NAME.test(call.function.name), 'Invalid function name.');
      demand(vendor === 'gemini' || !call.extra_content, "Unknown parameter: 'extra_content'.");
      checkArguments(call.function.arguments);
    }
    if (!calls) return;
    demand(
      vendor !== 'deepseek' || typeof message.reasoning_content === 'string',
      'reasoning_content must be passed back.',
    );
    demand(
      vendor !== 'gemini' || calls[0].extra_content?.google.thought_signature,
      'Function call is missing a thought_signature.',
    );
  });
  demand(open.length === 0, "'tool_calls' must be followed by a tool message for each id.");
}

function checkContent(part, role: string, vendor: string) {
  if (part.type === 'text') return demand(part.text, 'Empty text.');
  demand(role === 'user' && vendor !== 'deepseek', `unknown variant ${part.type}, expected text`);
  const url = part.image_url?.url;
  demand(
    !url || /^data:image\/(png|jpeg|gif|webp);/.test(url) || (/^https:/.test(url) && vendor !== 'ollama'),
    'Invalid image.',
  );
  demand(
    !part.file || vendor !== 'openai' || part.file.file_data.startsWith('data:application/pdf'),
    'Invalid file data.',
  );
}

export function render(reply, { provider, body, serial }) {
  const calls = (reply.toolCalls ?? []).map((call, index) => ({
    id: call.id ?? (provider === 'mistral' ? `c${serial}x${index}`.padEnd(9, 'z') : `call_${serial}_${index}`),
    type: 'function',
    function: { name: call.name, arguments: argumentsOf(call) },
    ...(provider === 'gemini' &&
      index === 0 && { extra_content: { google: { thought_signature: `signed-${serial}` } } }),
  }));
  const reasoning = /openai$|azure|mistral|gemini/.test(provider) ? undefined : reply.reasoning;
  const finish_reason = reply.cut ? 'length' : calls.length > 0 && provider !== 'gemini' ? 'tool_calls' : 'stop';
  const usage = {
    prompt_tokens: 150,
    completion_tokens: 20,
    total_tokens: 170,
    prompt_tokens_details: { cached_tokens: 100 },
    completion_tokens_details: { reasoning_tokens: 5 },
  };
  const texts = [reply.text, ...(reply.alternatives ?? [])].slice(0, body.n ?? 1);
  if (!body.stream) {
    const message = {
      role: 'assistant',
      reasoning_content: reasoning,
      tool_calls: calls.length > 0 ? calls : undefined,
    };
    return {
      choices: texts.map((text, index) => ({ index, message: { ...message, content: text ?? null }, finish_reason })),
      usage,
    };
  }
  const chunk = (delta, index = 0, reason: string | null = null) => ({
    choices: [{ index, delta, finish_reason: reason }],
  });
  return [
    { choices: [] },
    ...pieces(reasoning).map((piece) => chunk({ reasoning_content: piece })),
    ...texts.flatMap((text, index) => pieces(text).map((content) => chunk({ content }, index))),
    ...calls.flatMap((call, index) => [
      chunk({ tool_calls: [{ ...call, index, function: { name: call.function.name, arguments: '' } }] }),
      ...pieces(call.function.arguments).map((piece) =>
        chunk({ tool_calls: [{ index, function: { arguments: piece } }] }),
      ),
    ]),
    ...texts.map((_, index) => chunk({}, index, finish_reason)),
    ...(body.stream_options?.include_usage || provider === 'mistral' ? [{ choices: [], usage }] : []),
    '[DONE]',
  ];
}
