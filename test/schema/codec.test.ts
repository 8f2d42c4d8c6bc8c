import 'reflect-metadata';
import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { Type } from 'class-transformer';
import { IsInt, IsString } from 'class-validator';
import { LLMDescription } from '../../src/decorators/llm-description';
import { HeddleError } from '../../src/errors/heddle-error';
import { Codec, CodecError } from '../../src/schema/codec';

/** Through two codecs, as through two processes. */
const roundTrip = (value, classes = []) => new Codec(classes).decode(new Codec(classes).encode(value, 'output'));

function thrownBy(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
}

describe('the codec', () => {
  it('leaves plain JSON as it is, in text that any column can hold', () => {
    const value = { a: [1, 'b', null, true], text: 'nul \0 and half \ud800' };
    const text = new Codec().encode(value, 'output');
    expect(text).toBe(JSON.stringify(value));
    expect(text).toMatch(/^[ -~]+$/);
  });

  it.each([
    [undefined],
    [[NaN, Infinity, -Infinity, -0, undefined, 2n ** 80n]],
    [{ at: new Date(5), gone: undefined }],
    [new Map([[{ key: 1n }, new Set([new Date(0)])]])],
    [[Buffer.from('abc').subarray(1), new Uint8Array([1, 2]), new Float32Array([0.5]), new ArrayBuffer(2)]],
    [[/a\/b/giu, new URL('https://example.com/?a=1')]],
    [{ $heddle1: 'Date', value: { $heddle1: undefined } }],
  ])('restores %p', (value) => {
    expect(roundTrip(value)).toStrictEqual(value);
  });

  it('restores bare objects, invalid dates and a key called __proto__', () => {
    expect(Object.getPrototypeOf(roundTrip(Object.create(null)))).toBeNull();
    expect(roundTrip(new Date(NaN)).getTime()).toBeNaN();
    const restored = roundTrip(Object.fromEntries([['__proto__', { at: new Date(0) }]]));
    expect(Object.entries(restored)).toEqual([['__proto__', { at: new Date(0) }]]);
    expect(restored.at).toBeUndefined();
  });

  it('takes values from another realm', () => {
    const source = '({ list: [new Date(0), new Map([[1, new Uint8Array(1)]])], error: new TypeError("x") })';
    const { list, error } = roundTrip(runInNewContext(source));
    expect(list).toStrictEqual([new Date(0), new Map([[1, new Uint8Array(1)]])]);
    expect(error).toBeInstanceOf(TypeError);
    expect(roundTrip(thrownBy(() => readFileSync(`${__filename}.absent`))).code).toBe('ENOENT');
    expect(roundTrip(AbortSignal.abort().reason).name).toBe('AbortError');
  });

  it('revives listed, reachable and decorated classes without constructing them', () => {
    let constructed = 0;
    class Cup {
      size = ++constructed;
    }
    class Lid {}
    class Note {
      @LLMDescription('Text') text: string = 'hi';
    }
    class Kitchen {
      @Type(() => Cup) cups = [new Cup()];
      @LLMDescription('Lid') lid: Lid = new Lid();
      note = new Note();
    }
    const kitchen = new Kitchen();
    expect(roundTrip(kitchen, [Kitchen])).toStrictEqual(kitchen);
    expect(constructed).toBe(1);
  });

  it('never confuses two classes of one name', () => {
    const make = (rule) => {
      class Item {
        @rule value = 1;
      }
      return Item;
    };
    const [A, B] = [make(IsInt()), make(IsString())];
    expect(roundTrip([new B(), new A()], [A]).map((item) => item.constructor)).toEqual([B, A]);
    const Twin = make(IsInt());
    expect(() => roundTrip(new Twin(), [A])).toThrow('another class has the same name');
    expect(() => roundTrip(new A(), [A, Twin])).toThrow('another class has the same name');
  });

  it('revives a class that has been edited, unless it shared its name', () => {
    const [Before, After, Other] = ['', 'b = 1', 'c = 1'].map((body) => new Function(`return class Cart {${body}}`)());
    expect(new Codec([After]).decode(new Codec([Before]).encode(new Before(), 'output'))).toBeInstanceOf(After);
    const shared = new Codec([Before, Other]).encode(new Before(), 'output');
    expect(() => new Codec([Other]).decode(shared)).toThrow('Cannot restore an instance of Cart');
  });

  class Stranger {}
  class Vault {
    #gold = 1;
    gold = () => this.#gold;
  }
  class Registry extends Map {}
  const loop = { self: {} };
  loop.self = loop;

  it.each([
    [{ a: [() => 1] }, 'output.a[0]: it is a function'],
    [new Map([['k', Symbol()]]), 'output.k: it is a symbol'],
    [loop, 'output.self: it refers back'],
    [{ 'a b': new Stranger() }, 'output["a b"]: it is an instance of Stranger, and the class is not known. List it in'],
    [new Vault(), '#private'],
    [new Registry(), 'Map keeps its state'],
    [Promise.resolve(), 'instance of Promise'],
    [JSON.parse('['.repeat(600) + ']'.repeat(600)), 'levels deep'],
  ])('refuses what it could not restore, naming the path (%#)', (value, message) => {
    const error = thrownBy(() => new Codec([Vault, Registry]).encode(value, 'output'));
    expect(error).toBeInstanceOf(CodecError);
    expect(error).toMatchObject({ fatal: true, message: expect.stringContaining(message) });
  });

  it.each([
    '',
    '{"a":',
    '{"$heddle1":"Date","value":"soon"}',
    '{"$heddle1":"what"}',
    '{"$heddle1":"Buffer","value":"!!!!"}',
  ])('reports the damaged text %p', (text) => expect(() => new Codec().decode(text)).toThrow(CodecError));
});

describe('a stored error', () => {
  class Declined extends Error {
    override name = 'Declined';
    details = { cents: 5 };
  }

  it('keeps its class if known, and its name, stack, cause and fields either way', () => {
    const error = new Declined('no', { cause: new RangeError('limit') });
    expect(roundTrip(error, [Declined])).toBeInstanceOf(Declined);
    const restored = roundTrip(error);
    expect(restored.constructor).toBe(Error);
    expect(restored).toMatchObject({ name: 'Declined', message: 'no', stack: error.stack, details: { cents: 5 } });
    expect(restored.cause).toBeInstanceOf(RangeError);
    expect(roundTrip(new AggregateError([error])).errors[0].message).toBe('no');
  });

  it('stays a HeddleError', () => {
    class Odd extends HeddleError {}
    const restored = roundTrip(new Odd('ODD', 'odd', { fatal: true }));
    expect(restored).toBeInstanceOf(HeddleError);
    expect(restored).toMatchObject({ name: 'Odd', code: 'ODD', fatal: true });
  });

  it('leaves out the request and credentials', () => {
    const error = Object.assign(new Error('401', { cause: { sent: { 'x-api-key': 'hunter2' } } }), {
      status: 401,
      config: { url: '/?key=hunter2' },
      attempts: [{ headers: { Authorization: 'hunter2' }, accessToken: 'hunter2', maxTokens: 5 }],
    });
    expect(new Codec().encode(error, 'error').replace(JSON.stringify(error.stack), '')).not.toContain('hunter2');
    expect({ ...roundTrip(error) }).toEqual({ status: 401, attempts: [{ maxTokens: 5 }] });
  });

  it('is encoded whatever it holds', () => {
    const error = Object.assign(new Error('odd'), { retry() {}, kept: 1 });
    error.cause = error;
    Object.defineProperty(error, 'trap', { enumerable: true, get: () => JSON.parse('') });
    expect({ ...roundTrip(error) }).toEqual({ kept: 1 });
  });
});
