import { IsInt } from 'class-validator';
import { z } from 'zod';
import { LLMDescription } from '../../src/decorators/llm-description';
import { compileParameters } from '../../src/schema/parameters';
import { broken, problemsOf } from './helpers';

class Context {}
interface Erased {
  runId: string;
}

class Money {
  @IsInt() cents: number;
}

const Marked = () => undefined;
const Wrapped = (_target, _member, descriptor) => {
  const original = descriptor.value;
  descriptor.value = function (...args) {
    return original.apply(this, args);
  };
};

class Orders {
  @Marked async search(
    @LLMDescription('Words') text: string /* a comment (with) brackets */,
    _ctx: Context,
    @LLMDescription('Order', { enum: ['new', 'old'] }) sort: 'new' | 'old',
    @LLMDescription('From', { optional: true }) since?: Date,
    limit = -1,
    mark: string = String(')'),
  ) {
    return [text, sort, since, limit, mark];
  }
  @Marked pay(_ctx: Context, { cents }: Money) {
    return cents;
  }
  @Marked payTo(_name: string, _money: Money) {}
  @Marked ping(_ctx: Context) {}
  @Marked zod(_args: object, _ctx: Erased) {}
  @Marked unseen(_tags: string[], _id: string | number, _ctx: Erased, { cents }: Money, ..._rest: string[]) {
    return cents;
  }
  @LLMDescription('Described') @Wrapped described(_id: string) {}
  @Wrapped wrapped(_id: string, _ctx: Context) {}
  bare(_id: string) {}
}

const ctx = new Context();
const compile = (member, options = {}, type = Orders) =>
  compileParameters(type, member, { contextType: Context, ...options });
const argumentsOf = ({ schema, toArguments }, sent) => toArguments(schema.parse(sent).value, ctx);

describe('the parameters of a tool', () => {
  it('are named as written, with the context hidden and defaults optional', async () => {
    const compiled = compile('search');
    expect(compiled.schema.json).toEqual({
      type: 'object',
      properties: {
        text: { type: 'string', description: 'Words' },
        sort: { type: 'string', enum: ['new', 'old'], description: 'Order' },
        since: { type: 'string', format: 'date-time', description: 'From' },
        limit: { type: 'number', default: -1 },
        mark: { type: 'string' },
      },
      required: ['text', 'sort'],
      additionalProperties: false,
    });
    const args = argumentsOf(compiled, { text: 'a', sort: 'new', since: null, limit: null, _ctx: 'forged' });
    expect(args[1]).toBe(ctx);
    expect(await new Orders().search(...args)).toEqual(['a', 'new', undefined, -1, ')']);
    expect(broken(compiled.schema.parse({ sort: 'any' }))).toEqual(['sort isEnum', 'text required']);
  });

  it('are the fields of a lone DTO, while a DTO beside others is one argument', () => {
    expect(argumentsOf(compile('pay'), { cents: 1 })).toEqual([ctx, expect.any(Money)]);
    expect(argumentsOf(compile('payTo'), { _name: 'a', _money: { cents: 1 } })).toEqual(['a', expect.any(Money)]);
    expect(argumentsOf(compile('ping'), {})).toEqual([ctx]);
  });

  it('come from a schema, with or without metadata', () => {
    const schema = z.object({ a: z.number() });
    expect(argumentsOf(compile('zod', { schema }), { a: 1 })).toEqual([{ a: 1 }, ctx]);
    expect(argumentsOf(compile('bare', { schema }), { a: 1 })).toEqual([{ a: 1 }, ctx]);
    expect(problemsOf(() => compile('payTo', { schema }))[0].fix).toContain('(args, ctx: RunContext)');
    expect(problemsOf(() => compile('zod', { schema: z.string() }))[0].what).toContain('describes string');
  });

  it('are inherited, even through an undecorated override', () => {
    class Special extends Orders {
      override payTo() {}
    }
    expect(compile('payTo', {}, Special).schema.json.required).toEqual(['_name', '_money']);
    expect(compile('search', {}, Special).schema.json).toEqual(compile('search').schema.json);
  });

  it('are seen through a wrapper if the method is described, and otherwise need names', () => {
    expect(compile('described').schema.json.required).toEqual(['_id']);
    expect(problemsOf(() => compile('wrapped'))).toMatchObject([
      { fix: expect.stringContaining('@Tool({ parameterNames })') },
    ]);
    expect(argumentsOf(compile('wrapped', { names: ['id'] }), { id: '7' })).toEqual(['7', ctx]);
    expect(problemsOf(() => compile('wrapped', { names: ['a', 'b'] }))[0].what).toContain('needs 1');
  });

  it('need names once minified', () => {
    const Minified = new Function('return class{find(e,t){return e+t}}')();
    Reflect.defineMetadata('design:paramtypes', [String, Number], Minified.prototype, 'find');
    expect(problemsOf(() => compile('find', {}, Minified))[0].what).toContain('minified');
  });

  it('report all that cannot be seen', () => {
    const problems = problemsOf(() => compile('unseen'));
    expect(problems[0]).toEqual({
      where: 'Orders.unseen',
      what: 'the type of parameter "_tags" is an array whose elements cannot be seen at run time.',
      fix: 'Take a DTO class instead, with @IsString({ each: true }) on the field.',
    });
    const causes = ['array', 'union', 'import type { RunContext }', 'destructured', '_rest'];
    expect(problems.map(({ what }) => what)).toEqual(causes.map((cause) => expect.stringContaining(cause)));
    expect(problemsOf(() => compile('bare'))[0].what).toContain('emitDecoratorMetadata');
  });
});

it('a parameter for which swc has emitted an imported enum is told to list its values', () => {
  class Parcels {
    send(_speed) {}
  }
  Reflect.defineMetadata('design:paramtypes', [{ Fast: 'fast' }], Parcels.prototype, 'send');
  expect(problemsOf(() => compile('send', {}, Parcels))[0].fix).toContain('@LLMDescription(text, { enum })');
});
