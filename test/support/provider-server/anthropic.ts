import { createHash } from 'node:crypto';
import { checkParameters, checkStrict, demand, NAME, onlyKeys } from './rules';
import { argumentsOf, pieces } from './script';

const BOUND = /(opus|sonnet|haiku)-5-[5-9]|(fable|mythos)-5-[1-9]/;

/** A signature names its model, and on the newest models all that came before it. */
function sign(body, turns: number, thinking: string) {
  const before = BOUND.test(body.model) ? [body.system, body.tools, body.messages.slice(0, turns)] : [];
  const json = JSON.stringify([body.model, thinking, before], (key, value) =>
    key === 'cache_control' ? undefined : value,
  );
  return createHash('sha256').update(json).digest('hex');
}

export function check(body) {
  onlyKeys(
    body,
    'model messages system tools tool_choice stream max_tokens temperature top_p ' +
      'stop_sequences thinking output_config cache_control',
  );
  const { model, thinking, tool_choice: choice, messages } = body;
  const sampled = body.temperature !== undefined || body.top_p !== undefined;
  const forced = choice?.type === 'any' || choice?.type === 'tool';
  demand(body.max_tokens > 0, 'max_tokens: Field required');
  demand(!sampled || !(/-4-[7-9]|[a-z]-5/.test(model) || thinking), '`temperature` is deprecated for this model.');
  demand(!(body.temperature > 1) && (body.temperature === undefined || body.top_p === undefined), 'temperature: range');
  demand(
    !forced || !(BOUND.test(model) || thinking?.type === 'enabled'),
    'tool_choice: this type is not supported here.',
  );
  demand(
    thinking?.type !== 'enabled' || (thinking.budget_tokens >= 1024 && thinking.budget_tokens < body.max_tokens),
    'budget_tokens',
  );
  demand(!choice || body.tools?.length > 0, 'tool_choice may only be specified while providing tools.');
  demand(
    JSON.stringify(body).split('"cache_control"').length <= 5,
    'A maximum of 4 blocks with cache_control may be provided.',
  );
  for (const tool of body.tools ?? []) {
    demand(NAME.test(tool.name), 'tools.name: String should match pattern');
    checkParameters(tool.input_schema);
  }
  if (body.output_config?.format) checkStrict(body.output_config.format.schema, 'anthropic');
  for (const block of body.system ?? []) checkBlock(block);
  demand(messages[0]?.role === 'user', 'messages: first message must use the "user" role');
  demand(messages.at(-1).role === 'user', 'This model does not support assistant message prefill.');

  const seen = new Set();
  let open = [];
  messages.forEach(({ role, content }, at) => {
    demand(
      (role === 'user' || role === 'assistant') && content.length > 0,
      `messages.${at}: invalid role or empty content`,
    );
    const answered = content.filter((block) => block.type === 'tool_result').map((block) => block.tool_use_id);
    demand(
      String(answered) === String(open),
      `messages.${at}: each tool_use needs its tool_result in the next message`,
    );
    demand(
      content.slice(0, open.length).every((block) => block.type === 'tool_result'),
      'tool_result blocks must come first',
    );
    demand(!content.at(-1).type.endsWith('thinking'), 'The final block in an assistant message cannot be thinking.');
    open = [];
    for (const block of content) {
      checkBlock(block);
      demand(
        role === 'user' || /^(text|tool_use|(redacted_)?thinking)$/.test(block.type),
        `${block.type} is not permitted here`,
      );
      if (block.type === 'thinking')
        demand(block.signature === sign(body, at, block.thinking), 'Invalid signature in thinking block');
      if (block.type !== 'tool_use') continue;
      demand(body.tools, 'Requests which include tool_use blocks must define tools.');
      demand(
        NAME.test(block.id) && NAME.test(block.name) && !seen.has(block.id),
        'tool_use ids must be valid and unique',
      );
      seen.add(block.id);
      open.push(block.id);
    }
  });
}

function checkBlock(block) {
  demand(block.type !== 'text' || block.text.trim(), 'text content blocks must contain non-whitespace text');
  demand(/^(text|image|document|tool_use|tool_result|(redacted_)?thinking)$/.test(block.type), 'Unknown block type.');
  if (block.source?.type === 'base64') {
    demand(
      (block.type === 'image' ? /^image\/(png|jpeg|gif|webp)$/ : /^application\/pdf$/).test(block.source.media_type),
      'media_type',
    );
  }
  if (block.type !== 'tool_result') return;
  demand(
    !block.is_error || (block.content && typeof block.content === 'string'),
    'An error result must be text, and not empty.',
  );
  if (Array.isArray(block.content)) block.content.forEach(checkBlock);
}

export function render(reply, { body, serial }) {
  const content = [];
  if (reply.reasoning)
    content.push({ type: 'thinking', thinking: reply.reasoning, signature: sign(body, Infinity, reply.reasoning) });
  if (reply.text !== undefined) content.push({ type: 'text', text: reply.text });
  const calls = reply.toolCalls ?? [];
  for (const [index, call] of calls.entries()) {
    const input = typeof call.args === 'string' && !body.stream ? {} : (call.args ?? {});
    content.push({ type: 'tool_use', id: call.id ?? `toolu_${serial}_${index}`, name: call.name, input });
  }
  const stop_reason = reply.cut ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn';
  const usage = {
    input_tokens: 50,
    cache_read_input_tokens: 100,
    output_tokens: 20,
    output_tokens_details: { thinking_tokens: 5 },
  };
  if (!body.stream) return { type: 'message', role: 'assistant', content, stop_reason, usage };

  const deltasOf = ({ type, text, thinking, signature, input }) => {
    if (type === 'text') return pieces(text).map((piece) => ({ type: 'text_delta', text: piece }));
    if (type === 'tool_use')
      return pieces(argumentsOf({ args: input })).map((piece) => ({ type: 'input_json_delta', partial_json: piece }));
    return [
      ...pieces(thinking).map((piece) => ({ type: 'thinking_delta', thinking: piece })),
      { type: 'signature_delta', signature },
    ];
  };
  const empty = { text: { text: '' }, thinking: { thinking: '', signature: '' }, tool_use: { input: {} } };
  return [
    { type: 'message_start', message: { content: [], usage: { ...usage, output_tokens: 1 } } },
    { type: 'ping' },
    ...content.flatMap((block, index) => [
      { type: 'content_block_start', index, content_block: { ...block, ...empty[block.type] } },
      ...deltasOf(block).map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
}
