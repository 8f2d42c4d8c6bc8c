import { Action, Agent, Goal, Injectable } from 'heddle';
import { Test } from 'heddle/testing';
import { boot, problemsOf } from '../support/boot';

class Kitchen {
  beans = false;
  coffee = false;
  get ready() {
    return this.coffee;
  }
}

@Injectable()
class Machine {
  @Action({ belief: { coffee: true } }) brew() {}
}

test('one report lists duplicate names, bad costs, unknown facts and pauses that cannot resume', async () => {
  @Agent({ state: Kitchen, actions: [Machine], search: { maxStates: 0 } })
  class Barista {
    @Action({ belief: { coffee: true }, cost: -1 }) brew() {}
    @Action({ precondition: { beens: true, ready: false }, belief: { beans: true } }) buy() {}
    @Action({ belief: { beans: true } }) borrow(_state, ctx) {
      return ctx.ask('Beans?');
    }
    @Goal({ condition: { coffee: true }, value: NaN }) serve() {}
  }
  expect(await problemsOf({ providers: [Machine], agents: [Barista] })).toEqual(
    [
      /^Barista: the search limit maxStates is 0/,
      /^Machine.brew: two actions are named "brew": Barista.brew and Machine.brew/,
      /^Barista.brew: the cost is -1/,
      /^Barista.serve: the value is NaN/,
      /^Barista.buy: its precondition names the unknown fact "beens"/,
      /^Barista.buy: .*"ready", which is a getter/,
      /^Barista.borrow: it calls ctx.ask/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('a missing state, goal or provider is reported', async () => {
  @Injectable()
  class Idle {}
  @Agent({ actions: [Machine, Idle] })
  class Barista {}
  const report = (await problemsOf({ providers: [Idle], agents: [Barista] })).join('\n');
  expect(report).toMatch(/"actions" lists Machine[^]*Idle, which has no @Action[^]*no @Goal[^]*no state class/);
});

function barista(state) {
  @Agent({ state })
  class Barista {
    @Action({ precondition: { beans: true }, belief: { coffee: true } }) brew() {}
    @Goal({ condition: { coffee: true } }) serve() {
      return 'Coffee';
    }
  }
  return Barista;
}

test('a goal that no actions can reach is reported with the missing fact', async () => {
  expect(await problemsOf({ agents: [barista(Kitchen)] })).toEqual([
    expect.stringContaining(
      'Barista.serve: no actions can reach this goal: nothing provides beans = true, which "brew" needs.',
    ),
  ]);
});

test.each([
  class Compared {
    beans;
    constructor(input) {
      this.beans = input === 'beans';
    }
  },
  class Branched extends Kitchen {
    constructor(input) {
      super();
      if (input === 'beans') this.beans = true;
    }
  },
  class Assigned extends Kitchen {
    constructor(input) {
      super();
      Object.assign(this, { [input]: true });
    }
  },
  class Destructured extends Kitchen {
    constructor(input) {
      super();
      [this.beans] = [input === 'beans'];
    }
  },
])('a fact that the input may provide is left to the run (%#)', async (state) => {
  const agent = barista(state);
  const app = await boot({ agents: [agent] });
  expect(await app.agent(agent).run('beans')).toBe('Coffee');
  await expect(app.agent(agent).run('tea')).rejects.toThrow('nothing provides beans = true');
});

test('a fake takes the place of a provider of actions', async () => {
  @Agent({ state: Kitchen, actions: [Machine] })
  class Barista {
    @Goal({ condition: { coffee: true } }) serve(state) {
      return state.ready;
    }
  }
  const brew = jest.fn();
  const builder = Test.createTestingModule({ providers: [Machine], agents: [Barista] });
  const app = await builder.overrideProvider(Machine).useValue({ brew }).compile();
  expect(await app.agent(Barista).run('')).toBe(true);
  expect(brew).toHaveBeenCalledTimes(1);
});
