import { Validator } from '@cfworker/json-schema';
import fc from 'fast-check';
import { Agent, Heddle, Module, tool } from 'heddle';
import { z } from 'zod';
import { FIND, request, useServer } from './fixtures';

const server = useServer();

const { object } = fc.letrec((tie) => ({
  node: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(
      { type: 'string', minLength: 1, format: 'uri' },
      { type: 'string', format: 'date-time' },
      { type: ['integer', 'null'], minimum: 0, default: 1 },
      { type: 'string', enum: ['a', 'b'] },
      { type: 'string', const: 'a' },
      { $ref: '#/$defs/Leaf', description: 'A leaf' },
    ),
    fc.constantFrom({}, { type: 'array' }, { $ref: '#' }, { type: 'object' }, { allOf: [{ type: 'string' }] }),
    tie('object'),
    tie('object'),
    fc.record({ type: fc.constant('array'), items: tie('node'), uniqueItems: fc.boolean() }),
    fc.record({ oneOf: fc.tuple(tie('node'), tie('node')) }),
  ),
  object: fc.dictionary(fc.constantFrom('a', 'type', 'properties'), tie('node'), { maxKeys: 3 }).chain((properties) => {
    const closed = { type: 'object', properties, additionalProperties: false };
    return fc.subarray(Object.keys(properties)).map((required) => ({ ...closed, required }));
  }),
}));

test.each([
  ['openai', 'gpt-5.5'],
  ['anthropic', 'claude-sonnet-5'],
  ['gemini', 'gemini-3.8-flash'],
])('%s accepts any schema as a tool and as output, and the schema is not changed', async (provider, id) => {
  const model = server.model(provider, id);
  await fc.assert(
    fc.asyncProperty(object, async (root: object) => {
      const schema = { ...root, $defs: { Leaf: FIND.parameters } };
      const before = JSON.stringify(schema);
      await model.generate(request({ tools: [{ ...FIND, parameters: schema }], output: { name: 'answer', schema } }));
      expect([server.refusals.splice(0), JSON.stringify(schema)]).toEqual([[], before]);
    }),
    { seed: 3, numRuns: Number(process.env.HEDDLE_RUNS ?? 60) },
  );
});

test("a union's strict form allows nulls for optional fields, and its tool never sees them", async () => {
  const pet = z.discriminatedUnion('kind', [
    z.strictObject({ kind: z.literal('cat'), name: z.string().nullable() }),
    z.strictObject({ kind: z.literal('dog'), name: z.string().optional() }),
  ]);
  const execute = jest.fn(() => 'adopted');
  @Agent({ tools: [tool({ name: 'adopt', schema: z.strictObject({ pets: z.array(pet) }), execute })] })
  class Shelter {}
  @Module({ agents: [Shelter] })
  class AppModule {}

  const args = { pets: ['cat', 'dog'].map((kind) => ({ kind, name: null })) };
  server.reply({ toolCalls: [{ name: 'adopt', args }] });
  const app = await Heddle.create(AppModule, { model: server.model('openai', 'gpt-5.5') });
  await app.agent(Shelter).run('Two, please');
  await app.close();

  const [{ strict, parameters }] = server.last().tools;
  expect([strict, new Validator(parameters).validate(args).valid]).toEqual([true, true]);
  expect(execute).toHaveBeenCalledWith({ pets: [{ kind: 'cat', name: null }, { kind: 'dog' }] }, expect.anything());
});

test('the server refuses a request that a real provider would', async () => {
  const model = server.model('openai', 'gpt-4o', { api: 'chat' });
  const messages = [{ role: 'tool', tool_call_id: 'a', content: 'orphan' }];
  await expect(model.generate(request({ providerOptions: { openai: { messages } } }))).rejects.toThrow('answered 400');
  expect(server.refusals.splice(0)).toEqual(["A 'tool' message must answer the next call."]);
});
