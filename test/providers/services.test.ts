import { embeddingModel, moderationModel } from 'heddle';
import { failure, json } from '../support/provider-server';
import { useServer } from './fixtures';

const server = useServer();
const options = (more = {}) => ({ baseUrl: server.url('openai'), apiKey: 'key', ...more });
const vectors = (response, body) => {
  json({ data: body.input.map((text, index) => ({ index, embedding: [text.length, 1] })).reverse() })(response, body);
};

test('texts are embedded in batches, in order, with retries', async () => {
  server.reply(vectors, failure(500, 'Oops'), vectors);
  const embedder = embeddingModel('openai/text-embedding-3-small', options({ batchSize: 2, dimensions: 2 }));
  expect(await embedder.embed(['a', 'bb', 'ccc'])).toEqual([
    [1, 1],
    [2, 1],
    [3, 1],
  ]);
  expect(server.requests[0]).toMatchObject({
    path: '/embeddings',
    body: { model: 'text-embedding-3-small', dimensions: 2 },
  });
  expect([await embedder.embed([]), embedder.id]).toEqual([[], 'openai/text-embedding-3-small@2']);
});

test('missing vectors, empty texts and providers without embeddings are errors', async () => {
  const embedder = embeddingModel('ollama/nomic-embed-text', options({ maxRetries: 0 }));
  server.reply(json({ data: [{ embedding: [1] }] }));
  await expect(embedder.embed(['a', 'b'])).rejects.toMatchObject({ reason: 'badResponse' });
  await expect(embedder.embed(['a', ''])).rejects.toThrow('text 1, which is empty');
  expect(() => embeddingModel('anthropic/claude-sonnet-5')).toThrow('no embedding models');
});

test('moderation gives the flagged categories, with or without an overall flag', async () => {
  const result = { categories: { violence: true, hate: false }, category_scores: { violence: 0.9, hate: 0.1 } };
  server.reply(json({ results: [result] }), json({ results: [{ flagged: false, categories: {} }] }));
  const moderator = moderationModel('mistral/mistral-moderation-latest', options());
  expect(await moderator.moderate('Grr')).toEqual({
    flagged: true,
    categories: ['violence'],
    scores: result.category_scores,
  });
  expect(await moderator.moderate('Hello')).toMatchObject({ flagged: false });
});

test('a moderation reply without a verdict is never a pass', async () => {
  server.reply(json({ results: [] }));
  await expect(
    moderationModel('openai/omni-moderation-latest', options({ maxRetries: 0 })).moderate('Grr'),
  ).rejects.toThrow('does not fit');
});
