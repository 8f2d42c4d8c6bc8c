import assert from 'node:assert/strict';
import { Agent, type Model } from 'heddle';
import { httpHandler } from 'heddle/http';
import { wordAt } from '../script.cjs';
import { createApp, type Params, range } from './setup';

@Agent()
class Writer {}

/** `runs` requests at once, each of which streams a reply of `words` words. No socket is involved. */
async function serve(runs: number, words: number, route: string, body: object) {
  const pieces = range(words).map(wordAt);
  const model: Model = {
    provider: 'bench',
    id: 'bench',
    async generate({ onDelta }) {
      for (const text of pieces) onDelta?.({ type: 'text', index: 0, text });
      return { parts: [{ type: 'text', text: pieces.join('') }] };
    },
  };
  let users = 0;
  const app = await createApp({ agents: [Writer] }, { model });
  const handler = httpHandler(app, { agents: [Writer], authenticate: () => `user-${users++}` });
  const headers = { 'content-type': 'application/json', accept: 'text/event-stream' };
  const post = async () => {
    const init = { method: 'POST', headers, body: JSON.stringify(body) };
    const response = await handler(new Request(`http://localhost/agents/Writer/${route}`, init));
    assert.equal((await response.text()).match(/"type":"text(Delta|-delta)"/g)?.length, words);
  };
  return { run: () => Promise.all(range(runs).map(post)) };
}

export function httpRuns({ size }: Params) {
  return serve(size, 20, 'runs', { input: 'Hi' });
}

export function httpChat({ size }: Params) {
  return serve(1, size, 'chat', {
    id: 'chat',
    messages: [{ id: 'm', role: 'user', parts: [{ type: 'text', text: 'Hi' }] }],
  });
}
