import { Action, Agent, Goal, goapPlan, llmPlanner, planner, type EventOf, type RunContext } from 'heddle';

class Kitchen {
  hot = false;
  cups = 0;
  size: 'small' | 'large' = 'small';
  order?: { paid: true; at: Date; extras: ('milk' | 'sugar')[] };
  constructor(readonly input: string) {}
}

@Agent({ state: Kitchen, search: { maxStates: 100 } })
export class Barista {
  @Action({
    precondition: { hot: false },
    belief: (state) => ({ hot: true, cups: state.cups + 1 }),
    cost: (state) => state.cups,
  })
  boil(_state: Kitchen) {}

  @Action({ precondition: (state) => state.hot, belief: { size: 'large' } })
  async pour(_state: Kitchen, _ctx: RunContext) {
    return { cups: 1 };
  }

  @Action({ belief: { size: 'large' } })
  upsize(_state: Kitchen) {
    return { size: 'large', order: { paid: true, at: new Date(), extras: ['milk'] } };
  }

  @Action({ belief: { hot: true } })
  withoutParameters() {}

  @Action({ belief: { hot: true } })
  destructured({ cups }: Kitchen) {
    if (cups > 1) return { hot: false };
    return undefined;
  }

  // @ts-expect-error no such fact
  @Action({ belief: { hott: true } })
  // @ts-expect-error a fact of another type
  @Action({ precondition: { cups: 'two' }, belief: {} })
  // @ts-expect-error not one of the field's values
  @Action({ belief: { size: 'huge' } })
  // @ts-expect-error planning functions cannot change the state
  @Action({ belief: (state) => ({ cups: state.cups++ }) })
  // @ts-expect-error a belief is required
  @Action({ cost: 1 })
  mistaken(_state: Kitchen) {}

  // @ts-expect-error an action returns fields
  @Action({ belief: { hot: true } })
  returnsText(_state: Kitchen) {
    return 'done';
  }

  // @ts-expect-error a returned field of another type
  @Action({ belief: { hot: true } })
  async returnsWrongType(_state: Kitchen) {
    return { hot: 'yes' };
  }

  @Goal({ condition: { hot: true }, heuristic: (state) => state.cups, value: (state) => state.input.length })
  // @ts-expect-error no such fact
  @Goal({ condition: { cold: true } })
  serve(state: Kitchen) {
    return state.input;
  }
}

goapPlan({
  state: { n: 0, done: false },
  actions: [
    { name: 'count', belief: (state) => ({ n: state.n + 1 }) },
    // @ts-expect-error no such fact
    { name: 'finish', belief: { dome: true } },
  ],
  goal: { condition: { done: true } },
});

planner({
  initialState: () => ({ total: 0 }),
  buildPlan: ({ input }) => ({ actions: input.split(' ') }),
  executeStep: (word, { state }) => ({ total: state.total + word.length }),
  provideOutput: ({ state }) => state.total,
});

llmPlanner({ assessPlan: ({ state }) => (state.lastResult ? 'continue' : { replan: 'No result' }) });

export const costOf = (event: EventOf<'planCreationCompleted'>): number | undefined => event.plan.cost;
