import 'reflect-metadata';
import { Exclude, Expose, Transform, Type } from 'class-transformer';
import * as v from 'class-validator';
import { LLMDescription } from '../../src/decorators/llm-description';
import { compileSchema } from '../../src/schema/compile-schema';
import { descriptionOf } from '../../src/schema/descriptions';
import { broken, problemsOf } from './helpers';

enum Speed {
  Slow,
  Fast,
}

class Line {
  @v.IsInt() @v.Min(1) cents: number;
}

class Base {
  @LLMDescription('Order number') @v.Length(1, 8) id: string;
}

@LLMDescription('An order')
class Order extends Base {
  @v.ValidateNested() first: Line;
  @LLMDescription('Gift wrapped') gift: boolean;
  @v.ArrayMaxSize(3) @Type(() => Line) lines: Line[];
  @v.IsOptional() @v.IsEmail({}, { each: true }) copies?: string[];
  @v.IsEnum(Speed) speed: Speed = Speed.Slow;
  @v.IsOptional() due?: Date;
  @v.Max(50) limit = 10;
}

const order = { id: '7', first: { cents: 1 }, gift: false, lines: [{ cents: 2 }] };
const parseOrder = (changes) => compileSchema(Order).parse({ ...order, ...changes });

describe('a DTO class', () => {
  it('is described with its fields in order, its constraints and its defaults, once', () => {
    const line = {
      type: 'object',
      properties: { cents: { type: 'integer', minimum: 1 } },
      required: ['cents'],
      additionalProperties: false,
    };
    const properties = {
      id: { type: 'string', minLength: 1, maxLength: 8, description: 'Order number' },
      first: line,
      gift: { type: 'boolean', description: 'Gift wrapped' },
      lines: { type: 'array', items: line, maxItems: 3 },
      copies: { type: 'array', items: { type: 'string', format: 'email' } },
      speed: { type: 'number', enum: [0, 1], default: 0 },
      due: { type: 'string', format: 'date-time' },
      limit: { type: 'number', maximum: 50, default: 10 },
    };
    const schema = compileSchema(Order);
    const required = ['id', 'first', 'gift', 'lines'];
    expect(schema.json).toEqual({ ...line, description: 'An order', properties, required });
    expect(Object.keys(schema.json.properties)).toEqual(Object.keys(properties));
    expect(schema.classes).toEqual([Order, Line]);
    expect(compileSchema(Order)).toBe(schema);
    expect(descriptionOf(Order, 'id')).toBe('Order number');
  });

  it('gives real instances, with defaults and without unknown fields', () => {
    const { value } = parseOrder({ due: '2030-01-31T10:00:00+01:00', admin: true, first: { cents: 1, free: true } });
    expect(value).toEqual({ ...order, speed: 0, limit: 10, due: new Date('2030-01-31T09:00:00Z') });
    expect([value, value.first, value.lines[0]].map((part) => part.constructor)).toEqual([Order, Line, Line]);
  });

  it('takes null for an optional field as absent', () => {
    const { value } = parseOrder({ copies: null, limit: null });
    expect('copies' in value).toBe(false);
    expect(value.limit).toBe(10);
  });

  it('never takes "false" for true', () => {
    expect(parseOrder({ gift: 'false' }).value.gift).toBe(false);
  });

  it('decodes JSON text only where a string is ruled out', () => {
    const { value } = parseOrder({ id: '[1]', first: '{"cents":5}', lines: '[{"cents":6}]' });
    expect(value).toMatchObject({ id: '[1]', first: { cents: 5 }, lines: [{ cents: 6 }] });
  });

  it.each([
    [{ lines: [{ cents: 1 }, { cents: 2.5 }] }, 'lines[1].cents isInt'],
    [{ first: { cents: 0 } }, 'first.cents min'],
    [{ first: undefined }, 'first required'],
    [{ first: null }, 'first required'],
    [{ first: {} }, 'first.cents required'],
    [{ first: [] }, 'first isObject'],
    [{ lines: [null] }, 'lines[0] isObject'],
    [{ gift: 'no' }, 'gift isBoolean'],
    [{ speed: 'Fast' }, 'speed isEnum'],
    [{ copies: ['x'] }, 'copies isEmail'],
    [{ due: '2030-02-30' }, 'due isDate'],
    [{ due: '2030-01-31T10:00:00' }, 'due isDate'],
  ])('refuses %j with the path and the rule', (changes, issue) => {
    expect(broken(parseOrder(changes))).toEqual([issue]);
  });

  it('refuses a root that is no object, and caps a long list of issues', () => {
    expect(broken(compileSchema(Order).parse(null))).toEqual([' isObject']);
    const { issues } = parseOrder({ lines: Array(1000).fill(1) });
    expect(issues).toHaveLength(51);
    expect(issues[50].message).toBe('has 950 more issues');
  });

  it('may be recursive, up to a depth', () => {
    class Tree {
      @Type(() => Tree) children: Tree[];
    }
    const { json, parse } = compileSchema(Tree);
    expect(json.$defs.Tree.properties.children.items).toEqual({ $ref: '#/$defs/Tree' });
    expect(parse({ children: [{ children: [] }] }).value.children[0]).toBeInstanceOf(Tree);
    const loop = { children: [] };
    loop.children.push(loop, loop);
    expect(broken(parse(loop))).toEqual([' maxDepth']);
    expect(broken(parse({ children: Array(600_000).fill({ children: [] }) }))).toEqual([' maxSize']);
  });

  it('keeps two classes of one name apart', () => {
    const make = (rule) => {
      class Item {
        @rule value: unknown;
        @v.IsOptional() next?: Item;
      }
      return Item;
    };
    const [Text, Count] = [make(v.IsString()), make(v.IsInt())];
    class Both {
      @v.ValidateNested() @Type(() => Text) text: unknown;
      @v.ValidateNested() @Type(() => Count) count: unknown;
    }
    const { $defs } = compileSchema(Both).json;
    expect([$defs.Item, $defs.Item2].map(({ properties }) => properties.value.type)).toEqual(['string', 'integer']);
  });

  it('picks the class of a discriminated union', () => {
    class Cash {}
    const subTypes = [
      { name: 'line', value: Line },
      { name: 'cash', value: Cash },
    ];
    class Basket {
      @Type(() => Object, { discriminator: { property: 'kind', subTypes }, keepDiscriminatorProperty: true })
      parts: (Line | Cash)[];
    }
    const { json, parse } = compileSchema(Basket);
    expect(json.properties.parts.items.anyOf.map(({ required }) => required)).toEqual([['kind', 'cents'], ['kind']]);
    const parts = [{ kind: 'cash' }, { kind: 'line', cents: 1 }];
    expect(parse({ parts }).value.parts).toEqual(parts);
    expect(parse({ parts }).value.parts.map((part) => part.constructor)).toEqual([Cash, Line]);
    expect(broken(parse({ parts: [{ kind: 'card' }, { kind: 'line' }] }))).toEqual([
      'parts[0].kind discriminator',
      'parts[1].cents required',
    ]);
  });

  it('honours class-transformer without changing what was sent', () => {
    class Search {
      @Transform(({ value }) => value.trim()) @v.MinLength(2) text: string;
      @Transform(({ value }) => value.sort()) @v.IsString({ each: true }) tags: string[];
      @Expose({ name: 'page_size' }) @Type(() => Number) @v.IsInt() pageSize: number;
      @Type(() => String) @Transform(({ value }) => BigInt(value)) total: bigint;
      @Exclude() @v.IsOptional() admin?: boolean;
    }
    const sent = { text: ' ab ', tags: ['b', 'a'], page_size: '5', total: '12', admin: true };
    const { parse } = compileSchema(Search);
    expect(parse(sent).value).toEqual({ text: 'ab', tags: ['a', 'b'], pageSize: 5, total: 12n });
    expect(sent.tags).toEqual(['b', 'a']);
    expect(parse(parse(sent).value).value).toEqual(parse(sent).value);
    expect(broken(parse({ ...sent, text: ' a ', total: 'x' }))).toEqual(['total transform', 'text minLength']);
  });

  it('runs custom and asynchronous validators, with their messages', async () => {
    const validate = async (name) => (name === 'down' ? Promise.reject(new Error('no database')) : name !== 'ann');
    class User {
      @v.ValidateBy({ name: 'isFree', validator: { validate } }, { message: '$property $value is taken' }) name: string;
    }
    const { parse } = compileSchema(User);
    expect((await parse({ name: 'bob' })).value).toBeInstanceOf(User);
    const { issues } = await parse({ name: 'ann' });
    expect(issues).toEqual([{ path: 'name', rule: 'isFree', message: 'name ann is taken' }]);
    expect((await parse({ name: 'down' })).issues[0].message).toContain('no database');
  });

  it('understands conditions, nullable fields and getters', () => {
    class Delivery {
      @v.IsBoolean() post: boolean;
      @v.ValidateIf((delivery) => delivery.post) address?: string;
      @v.ValidateIf((_, value) => value !== null) @v.IsString() note: string | null;
      @v.Equals(true) get allowed() {
        return this.address !== 'Moon';
      }
    }
    const { json, parse } = compileSchema(Delivery);
    expect(json.required).toEqual(['post', 'note']);
    expect(parse({ post: false, note: null }).value).toEqual({ post: false, note: null });
    expect(broken(parse({ post: true }))).toEqual(['address required', 'note required']);
    expect(broken(parse({ post: true, note: '', address: 'Moon' }))).toEqual(['allowed equals']);
  });

  it('reports everything that cannot be seen, each with its fix', () => {
    class Service {}
    class Inner {
      @v.IsArray() tags: string[];
    }
    class Vague {
      @v.IsDefined() id: string | number;
      @v.IsObject() @v.ValidateNested() shape: { sides: number };
      @v.IsDateString() at: Date;
      @v.IsDefined() inner: Inner;
      @v.IsDefined() service: Service;
    }
    const problems = problemsOf(() => compileSchema(Vague));
    const places = problems.map(({ where }) => where);
    expect(places).toEqual(['Vague.id', 'Vague.shape', 'Vague.at', 'Inner.tags', 'Service']);
    expect(problems[3].fix).toContain('@IsString({ each: true })');
    expect(problemsOf(() => compileSchema(undefined))[0].fix).toContain('circular import');
  });
});

it('String, Number and Boolean describe themselves', () => {
  const types = [String, Number, Boolean].map((type) => compileSchema(type).json.type);
  expect(types).toEqual(['string', 'number', 'boolean']);
  expect(compileSchema(String).parse('{}')).toEqual({ value: '{}' });
  expect(broken(compileSchema(Number).parse(NaN))).toEqual([' isNumber']);
});

describe('a field whose type the compiler has erased', () => {
  it('must say whether its @Type is one object or an array', () => {
    class Unsaid {
      @v.IsOptional() @Type(() => Line) lines?: Line[] | string;
    }
    class Said {
      @v.IsArray() @Type(() => Line) lines: Line[] | string;
      @v.ValidateNested() @Type(() => Line) line: Line | string;
    }
    expect(problemsOf(() => compileSchema(Unsaid))).toMatchObject([
      { where: 'Unsaid.lines', fix: 'Add @IsArray() for an array, or @ValidateNested() for one object.' },
    ]);
    expect(compileSchema(Said).json.properties).toMatchObject({ lines: { type: 'array' }, line: { type: 'object' } });
  });

  it('is told to use @IsEnum where swc has emitted an imported enum', () => {
    class Parcel {
      @LLMDescription('How fast') speed: Speed;
    }
    Reflect.defineMetadata('design:type', Speed, Parcel.prototype, 'speed');
    expect(problemsOf(() => compileSchema(Parcel))[0].fix).toContain('@IsEnum');
  });
});
