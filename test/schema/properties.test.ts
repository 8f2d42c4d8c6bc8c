import 'reflect-metadata';
import { plainToInstance, Type } from 'class-transformer';
import * as v from 'class-validator';
import fc from 'fast-check';
import { z } from 'zod';
import { compileSchema } from '../../src/schema/compile-schema';
import { Codec, CodecError } from '../../src/schema/codec';
import { fromJsonSchema } from '../../src/schema/json-schema';

const runs = { seed: Number(process.env.SEED ?? 7), numRuns: Number(process.env.RUNS ?? 300) };
const key = fc.constantFrom('a', 'b', '__proto__', 'constructor', 'prototype', 'toString', '$heddle1', 'value');
const json = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, 0, 2.5, 'a', 'false', '[1]', '{"a":null}', '{"__proto__":{"a":1}}'),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { maxKeys: 3, noNullPrototype: true }),
  ),
})).value;

const prototypeKeys = Reflect.ownKeys(Object.prototype);
afterEach(() => expect(Reflect.ownKeys(Object.prototype)).toEqual(prototypeKeys));

class Leaf {
  @v.IsInt() @v.Max(3) n: number;
}

const numbers = fc.constantFrom(-1, 0, 1, 2, 2.5, 4);
const strings = fc.constantFrom('', 'a', 'abc', 'abcdef', 'A1');
const leaves = fc.record({ n: numbers }, { noNullPrototype: true });
const strays = fc.constantFrom(undefined, null, 1, 'a', [1], {});
const each = { each: true };
const kinds = [
  {
    always: [v.IsString()],
    maybe: [v.MinLength(1), v.MaxLength(3), v.Matches(/^[a-z]*$/), v.IsIn(['a', ''])],
    values: strings,
  },
  { always: [v.IsNumber()], maybe: [v.IsInt(), v.Min(0), v.Max(2), v.IsPositive()], values: numbers },
  { always: [v.IsBoolean()], maybe: [v.Equals(true)], values: fc.boolean() },
  {
    always: [v.IsArray(), v.IsString(each)],
    maybe: [v.ArrayNotEmpty(), v.ArrayUnique(), v.ArrayMaxSize(2), v.MinLength(1, each)],
    values: fc.array(strings, { maxLength: 3 }),
  },
  { always: [v.IsObject(), v.ValidateNested(), Type(() => Leaf)], maybe: [v.IsDefined()], values: leaves },
];
const field = fc.constantFrom(...kinds).chain(({ always, maybe, values }) =>
  fc.record({
    decorators: fc.subarray([...maybe, v.IsOptional()]).map((some) => [...always, ...some]),
    value: fc.oneof({ arbitrary: values, weight: 6 }, { arbitrary: strays, weight: 1 }),
    inherited: fc.boolean(),
  }),
);

it('any class agrees with class-validator, and with its own JSON Schema, on which fields are wrong', () => {
  const property = fc.property(fc.array(field, { minLength: 1, maxLength: 3 }), (fields) => {
    class Parent {}
    class Dto extends Parent {}
    fields.forEach(({ decorators, inherited }, index) => {
      for (const decorate of decorators) decorate((inherited ? Parent : Dto).prototype, `f${index}`);
    });
    const sent = Object.fromEntries(fields.map(({ value }, index) => [`f${index}`, value]));
    const wrong = ({ issues = [] }) => new Set(issues.map(({ path }) => path.slice(0, 2)));
    const expected = new Set(v.validateSync(plainToInstance(Dto, sent)).map((error) => error.property));
    const schema = compileSchema(Dto);
    expect(wrong(schema.parse(sent))).toEqual(expected);
    expect(wrong(fromJsonSchema(schema.json).parse(sent))).toEqual(expected);
  });
  fc.assert(property, { ...runs, numRuns: Math.min(runs.numRuns, 1500) });
});

it('any input gives a value or issues, and is left as it was', () => {
  class Loose {
    @v.IsOptional() @Type(() => Loose) a?: Loose[];
    @v.IsOptional() @v.IsObject() b?: object;
    @v.IsOptional() @v.IsString() toString?: string;
  }
  const recursive = z.object({ a: z.lazy(() => z.array(recursive)), b: z.record(z.string(), z.any()) }).partial();
  const schemas = [compileSchema(Loose), compileSchema(recursive), fromJsonSchema(compileSchema(Loose).json)];
  const property = fc.property(json, fc.constantFrom(...schemas), (sent, schema) => {
    const before = JSON.stringify(sent);
    const { value, issues } = schema.parse(sent);
    expect(JSON.stringify(sent)).toBe(before);
    if (!issues) expect([Loose.prototype, Object.prototype]).toContain(Object.getPrototypeOf(value));
    else expect(issues.filter(({ rule }) => rule === 'invalid' || rule === 'schema')).toEqual([]);
  });
  fc.assert(property, runs);
});

it('any JSON Schema, however malformed, gives a value or issues', () => {
  const keyword = fc.constantFrom('type', 'properties', 'items', 'anyOf', 'allOf', '$ref', 'required', 'enum', 'a');
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie('part'), { maxKeys: 4 }),
    part: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('#', '#/properties/a', '#/%', '#/__proto__', 'object', 'string', null, false, 1),
      fc.array(tie('part'), { maxLength: 3 }),
      tie('schema'),
    ),
  }));
  const property = fc.property(schema, json, (described, a) => {
    const parsed = fromJsonSchema(described).parse({ a });
    return 'value' in parsed || parsed.issues.length > 0;
  });
  fc.assert(property, runs);
});

const storable = fc.anything({
  key: fc.oneof(fc.constantFrom('$heddle1', 'value', '__proto__'), fc.string()),
  stringUnit: 'binary',
  maxDepth: 3,
  withBigInt: true,
  withDate: true,
  withMap: true,
  withSet: true,
  withTypedArray: true,
  withNullPrototype: true,
});

it('any storable value comes back as it was', () => {
  const codec = new Codec();
  const show = (value) => fc.stringify(value);
  fc.assert(
    fc.property(storable, (value) => show(codec.decode(codec.encode(value, 'value'))) === show(value)),
    runs,
  );
});

it('any damage to stored text gives a value or a CodecError', () => {
  const codec = new Codec([Leaf]);
  const property = fc.property(storable, fc.nat(), fc.nat(3), json, (value, at, cut, patch) => {
    const tokens = codec.encode([new Leaf(), new TypeError('x'), value], 'value').split(/([:,])/);
    tokens.splice(at % tokens.length, cut, JSON.stringify(patch));
    try {
      codec.decode(tokens.join(''));
    } catch (error) {
      expect(error).toBeInstanceOf(CodecError);
    }
  });
  fc.assert(property, runs);
});
