import { z } from 'zod';
import { compileSchema } from '../../src/schema/compile-schema';
import { fromJsonSchema } from '../../src/schema/json-schema';
import { broken, problemsOf } from './helpers';

const source = z.object({
  text: z.string(),
  limit: z.number().optional(),
  note: z.string().nullable().optional(),
  exact: z.boolean().optional(),
  counts: z.record(z.string(), z.number()).optional(),
  lines: z.array(z.object({ cents: z.int(), memo: z.string().optional() })).optional(),
  target: z
    .discriminatedUnion('kind', [
      z.object({ kind: z.literal('raw'), body: z.string().nullable() }),
      z.object({ kind: z.literal('json'), body: z.object({ a: z.number() }).optional() }),
    ])
    .optional(),
});

describe.each([
  ['a Standard Schema', compileSchema(source)],
  ['a JSON Schema', fromJsonSchema(compileSchema(source).json)],
])('%s', (_, schema) => {
  const parse = (sent) => schema.parse({ text: 'x', ...sent });

  it('takes null as absent unless null is allowed', () => {
    const { value } = parse({ limit: null, note: null, lines: [{ cents: 1, memo: null }] });
    expect(value).toStrictEqual({ text: 'x', note: null, lines: [{ cents: 1 }] });
    expect(parse({ text: null }).issues[0].path).toBe('text');
    expect(parse({ counts: { a: null } }).issues[0].path).toBe('counts.a');
  });

  it('decodes JSON text only where a string is ruled out, following the discriminator', () => {
    expect(parse({ text: '{"a":1}', exact: 'false' }).value).toEqual({ text: '{"a":1}', exact: false });
    expect(parse({ target: '{"kind":"json","body":"{\\"a\\":1}"}' }).value.target.body).toEqual({ a: 1 });
    expect(parse({ target: { kind: 'raw', body: '{"a":1}' } }).value.target.body).toBe('{"a":1}');
    expect(parse({ target: { kind: 'raw', body: null } }).value.target.body).toBeNull();
    expect(parse({ target: { kind: 'json', body: null } }).value.target).toEqual({ kind: 'json' });
  });

  it('gives the full path of an issue', () => {
    expect(parse({ lines: [{ cents: 1 }, { cents: 2.5 }, {}] }).issues.map(({ path }) => path)).toEqual([
      'lines[1].cents',
      'lines[2].cents',
    ]);
  });

  it('refuses a value that is too deep', () => {
    expect(broken(parse({ lines: '['.repeat(5000) + ']'.repeat(5000) }))).toEqual([' maxDepth']);
  });
});

describe('a Standard Schema', () => {
  it('does not coerce "false" to true', () => {
    expect(compileSchema(z.object({ on: z.coerce.boolean() })).parse({ on: 'false' }).value).toEqual({ on: false });
  });

  it('may transform and be asynchronous', async () => {
    const { parse } = compileSchema(
      z
        .string()
        .refine(async (text) => text !== '')
        .transform((text) => text.length),
    );
    expect(await parse('abc')).toEqual({ value: 3 });
    expect(broken(await parse(''))).toEqual([' custom']);
  });

  it('is a problem if it has no JSON Schema', () => {
    const bare = { '~standard': { version: 1, vendor: 'tiny', validate: (value) => ({ value }) } };
    expect(problemsOf(() => compileSchema(bare))[0].what).toContain('Standard JSON Schema');
    expect(problemsOf(() => compileSchema(z.object({ at: z.date() })))[0].fix).toContain('z.iso.datetime()');
  });
});

describe('a JSON Schema', () => {
  it('is kept unchanged', () => {
    const json = Object.freeze({ type: 'object', properties: Object.freeze({}), additionalProperties: false });
    const schema = fromJsonSchema(json);
    expect(broken(schema.parse({ extra: 1 }))).toEqual(['extra notAllowed']);
    expect(schema.json).toBe(json);
  });

  it('reports a reference that it cannot follow', () => {
    const { issues } = fromJsonSchema({ properties: { a: { $ref: 'other.json' } } }).parse({ a: 1 });
    expect(issues).toMatchObject([{ rule: 'schema', message: expect.stringContaining('other.json') }]);
  });

  it('accepts a pattern with escapes that only other dialects allow', () => {
    const { parse } = fromJsonSchema({ properties: { id: { type: 'string', pattern: '^[\\w-.]+\\-\\d\\_$' } } });
    expect(parse({ id: 'a-1_' }).value).toEqual({ id: 'a-1_' });
    expect(broken(parse({ id: 'a' }))).toEqual(['id pattern']);
  });

  it('checks a recursive union in bounded time', () => {
    const nested = Array.from({ length: 60 }).reduce((arg) => ({ op: 'or', arg }), { op: 'or' });
    const union = (branch) =>
      fromJsonSchema({ oneOf: ['and', 'or'].map((op) => ({ properties: branch({ const: op }) })) });
    expect(union((op) => ({ op, arg: { $ref: '#' } })).parse(nested).value).toEqual(nested);
    expect(union((op) => ({ arg: { $ref: '#' }, op })).parse(nested).issues[0].message).toContain('too many steps');
  });
});
