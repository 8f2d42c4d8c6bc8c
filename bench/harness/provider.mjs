// A model provider on loopback. It lives in the runner's process, so no cell is charged for its CPU time.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { reply, wordAt } from '../script.cjs';

const HEAD = { id: 'bench', created: 1, model: 'bench' };
const USAGE = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const named = (value) => `event: ${value.type}\n${data(value)}`;
const textOf = (content) => (typeof content === 'string' ? content : content.map((part) => part.text).join(''));

function completion(last) {
  const { text = null, call } = reply(last);
  const calls = call && [{ id: call.id, type: 'function', function: { name: call.name, arguments: call.json } }];
  const message = { role: 'assistant', content: text, tool_calls: calls };
  const choices = [{ index: 0, message, finish_reason: call ? 'tool_calls' : 'stop' }];
  return { ...HEAD, id: randomUUID(), object: 'chat.completion', choices, usage: USAGE };
}

function* chatEvents(words) {
  const chunk = (choices, usage) => data({ ...HEAD, object: 'chat.completion.chunk', choices, usage });
  yield chunk([{ index: 0, delta: { role: 'assistant', content: '' }, finish_reason: null }]);
  for (const content of words) yield chunk([{ index: 0, delta: { content }, finish_reason: null }]);
  yield chunk([{ index: 0, delta: {}, finish_reason: 'stop' }]);
  yield chunk([], USAGE);
  yield 'data: [DONE]\n\n';
}

function* anthropicEvents(words) {
  yield named({ type: 'message_start', message: { ...HEAD, content: [], usage: { input_tokens: 10 } } });
  yield named({ type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } });
  for (const text of words) yield named({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } });
  yield named({ type: 'content_block_stop', index: 0 });
  yield named({ type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 5 } });
  yield named({ type: 'message_stop' });
}

function* responsesEvents(words) {
  const item = { id: 'msg', type: 'message', role: 'assistant', content: [] };
  const done = { ...item, content: [{ type: 'output_text', text: words.join('') }] };
  const place = { item_id: 'msg', output_index: 0, content_index: 0 };
  yield named({ type: 'response.output_item.added', output_index: 0, item });
  for (const delta of words) yield named({ type: 'response.output_text.delta', ...place, delta });
  yield named({ type: 'response.output_item.done', output_index: 0, item: done });
  yield named({ type: 'response.completed', response: { ...HEAD, status: 'completed', output: [done] } });
}

const STREAMS = { completions: chatEvents, messages: anthropicEvents, responses: responsesEvents };

async function answer(request, response) {
  const body = await json(request);
  const last = textOf((body.messages ?? body.input).at(-1).content);
  response.setHeader('content-type', body.stream ? 'text/event-stream' : 'application/json');
  if (!body.stream) return response.end(JSON.stringify(completion(last)));
  const words = Array.from({ length: Number(last.slice('Say '.length)) }, (_, index) => wordAt(index));
  for (const event of STREAMS[request.url.split('/').at(-1)](words)) response.write(event);
  response.end();
}

/** Gives the base URL. The server keeps no process alive. */
export async function startProvider() {
  const server = createServer({ keepAliveTimeout: 120_000 }, (request, response) => {
    answer(request, response).catch((error) => response.writeHead(400).end(String(error)));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}/v1`;
}
