import * as heddle from 'heddle';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { json, providerServer, type ProviderServer } from '../support/provider-server';
import { callsOf, request, resultsFor, said, turnOf } from '../providers/fixtures';

const folder = process.env.HEDDLE_RECORDINGS;
const files = folder ? readdirSync(folder).filter((name) => name.endsWith('.jsonl')) : [];
const lines = files.flatMap((name) => readFileSync(join(folder, name), 'utf8').split('\n'));
const recordings = lines.filter((line) => line.trim()).map((line) => JSON.parse(line));

let server: ProviderServer;

function modelFor({ protocol, url, request: sent, streamed }) {
  const host = new URL(url).hostname;
  const named = ['deepseek', 'openrouter', 'mistral', 'ollama'].find((name) => host.includes(name));
  const provider =
    protocol === 'anthropic'
      ? 'anthropic'
      : protocol === 'responses' || host.includes('openai')
        ? 'openai'
        : (named ?? 'openaiCompatible');
  // No provider's rules apply under this path: what is on trial is the reading of the reply.
  const baseUrl = `${server.url(provider)}/recorded`;
  return server.model(provider, sent.model, { api: protocol, baseUrl, streaming: streamed, maxRetries: 0 });
}

(folder ? describe : describe.skip)('recorded replies (set HEDDLE_RECORDINGS to their folder)', () => {
  beforeAll(async () => void (server = await providerServer()));
  afterAll(() => server.close());

  test('the folder has some', () => expect(recordings.length).toBeGreaterThan(0));

  for (const recording of recordings) {
    test(recording.id, async () => {
      const { status, streamed, body, expected } = recording;
      const replay = typeof body === 'string' ? (response) => response.writeHead(status).end(body) : json(body, status);
      const model = modelFor(recording);
      const deltas = [];
      server.reset();
      server.reply(replay, replay);
      const reading = model.generate(request({ onDelta: (delta) => deltas.push(delta) }));

      if (!expected) {
        await expect(reading).rejects.toBeInstanceOf(heddle.ModelError);
        return expect(reading).rejects.toThrow((typeof body === 'string' ? '' : [body].flat()[0].error?.message) ?? '');
      }
      const response = await reading;
      const [, thought, answer = expected.text] = /^\s*<think>(.*?)(?:<\/think>\s*|$)(.*)$/s.exec(expected.text) ?? [];
      expect(said(response)).toBe(answer);
      if (thought?.trim()) expect(response.parts[0]).toMatchObject({ type: 'reasoning', text: thought });
      expect(callsOf(response).map(({ name, args }) => ({ name, args }))).toEqual(expected.toolCalls);
      if (streamed)
        expect(
          deltas
            .filter(({ type }) => type === 'text')
            .map(({ text }) => text)
            .join(''),
        ).toBe(answer);
      if (/"(prompt|input)_tokens": ?[1-9]/.test(streamed ? body : JSON.stringify(body))) {
        expect(response.usage.inputTokens).toBeGreaterThan(0);
      }

      // Signatures and encrypted reasoning must come back in the next request.
      await model.generate(request({ messages: [...request().messages, turnOf(response), resultsFor(response)] }));
      const sealed = JSON.stringify(response.parts).match(/"(signature|redacted|encrypted_content)":"[^"]+"/g) ?? [];
      for (const field of sealed) expect(JSON.stringify(server.last())).toContain(field.slice(field.indexOf(':')));
    });
  }
});
