import { Agent, Tool } from 'heddle';
import { mockModel } from 'heddle/testing';
import { boot, calling, problemsOf } from '../support/boot';

/** Like the usual binding decorators, it puts a getter in the method's place. */
function Bound(host, _key, { value }) {
  return {
    configurable: true,
    get() {
      return this === host ? value : value.bind(this);
    },
  };
}

test('a method that another decorator binds is still a tool', async () => {
  @Agent()
  class Greeter {
    greeting = 'Hello';
    @Tool({ parameterNames: ['name'] }) @Bound greet(name: string) {
      return `${this.greeting}, ${name}`;
    }
  }
  const model = mockModel([calling('greet', { name: 'Ann' }), 'Done']);
  await (await boot({ agents: [Greeter] }, { model })).agent(Greeter).run('Hi');
  expect(model.requests[1].lastText).toBe('Hello, Ann');
});

test('a getter of a value is no tool', async () => {
  @Agent()
  class Counter {
    items = [];
    @Tool() get count() {
      return this.items.length;
    }
  }
  expect(await problemsOf({ agents: [Counter] }, { model: mockModel([]) })).toEqual([
    expect.stringContaining('@Tool is on a property'),
  ]);
});
