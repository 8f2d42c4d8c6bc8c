import type { PlanAction, PlanProblem } from 'heddle';

type State = Record<string, unknown>;
export type Problem = PlanProblem<State>;

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);
const all = (names: string[], value: unknown) => Object.fromEntries(names.map((name) => [name, value]));

/** Independent prerequisites, each with a dear and a cheap action, among as many irrelevant actions. */
export function prerequisites(count: number, cheap = 1): Problem {
  const needed = range(count).map((index) => `p${index}`);
  const noise = range(count).map((index) => `n${index}`);
  return {
    state: all([...needed, ...noise, 'done'], false),
    actions: [
      ...noise.map((fact) => ({ name: `noise-${fact}`, belief: { [fact]: true }, cost: 0.5 })),
      ...needed.map((fact) => ({ name: `dear-${fact}`, belief: { [fact]: true }, cost: 3 })),
      ...needed.map((fact) => ({ name: `cheap-${fact}`, belief: { [fact]: true }, cost: cheap })),
      { name: 'finish', precondition: all(needed.toReversed(), true), belief: { done: true } },
    ],
    goal: { condition: { done: true } },
  };
}

/** The planning competition's Gripper, in its boolean encoding. */
export function gripper(count: number): Problem {
  const balls = range(count);
  const actions: PlanAction<State>[] = [
    { name: 'move-a-b', precondition: { a: true }, belief: { a: false, b: true } },
    { name: 'move-b-a', precondition: { b: true }, belief: { b: false, a: true } },
  ];
  for (const ball of balls) {
    for (const room of ['a', 'b']) {
      for (const hand of ['left', 'right']) {
        const [at, held] = [`${ball}@${room}`, `${ball}@${hand}`];
        actions.push(
          {
            name: `pick-${ball}-${room}-${hand}`,
            precondition: { [room]: true, [at]: true, [hand]: true },
            belief: { [at]: false, [held]: true, [hand]: false },
          },
          {
            name: `drop-${ball}-${room}-${hand}`,
            precondition: { [room]: true, [held]: true },
            belief: { [at]: true, [held]: false, [hand]: true },
          },
        );
      }
    }
  }
  const unset = all(
    actions.flatMap(({ belief }) => Object.keys(belief)),
    false,
  );
  const state = {
    ...unset,
    a: true,
    left: true,
    right: true,
    ...all(
      balls.map((ball) => `${ball}@a`),
      true,
    ),
  };
  return {
    state,
    actions,
    goal: {
      condition: all(
        balls.map((ball) => `${ball}@b`),
        true,
      ),
    },
  };
}

/** Each service must be stopped, patched and started again, which a heuristic that ignores undoing cannot see. */
export function rollingPatch(count: number): Problem {
  const ids = range(count);
  const up = all(
    ids.map((id) => `up${id}`),
    true,
  );
  const patched = ids.map((id) => `patched${id}`);
  return {
    state: { ...up, ...all(patched, false) },
    actions: [
      ...ids.map((id) => ({ name: `stop${id}`, precondition: { [`up${id}`]: true }, belief: { [`up${id}`]: false } })),
      ...ids.map((id) => ({
        name: `patch${id}`,
        precondition: { [`up${id}`]: false },
        belief: { [patched[id]]: true },
      })),
      ...ids.map((id) => ({ name: `start${id}`, precondition: { [`up${id}`]: false }, belief: { [`up${id}`]: true } })),
    ],
    goal: { condition: { ...up, ...all(patched, true) } },
  };
}

/** Blocks world with one arm. Towers are listed from the bottom up. */
export function blocks(from: string[], to: string[]): Problem {
  const names = [...from.join('')];
  const places = (towers: string[]) =>
    Object.fromEntries(towers.flatMap((tower) => [...tower].map((x, level) => [x, tower[level - 1] ?? 'table'])));
  const actions = names.flatMap((x) =>
    ['table', ...names.filter((y) => y !== x)].flatMap((y) => {
      const clear = (value: boolean) => (y === 'table' ? {} : { [`clear-${y}`]: value });
      return [
        {
          name: `lift-${x}-${y}`,
          precondition: { [x]: y, [`clear-${x}`]: true, empty: true },
          belief: { [x]: 'arm', [`clear-${x}`]: false, empty: false, ...clear(true) },
        },
        {
          name: `put-${x}-${y}`,
          precondition: { [x]: 'arm', ...clear(true) },
          belief: { [x]: y, [`clear-${x}`]: true, empty: true, ...clear(false) },
        },
      ];
    }),
  );
  const tops = all(
    from.map((tower) => `clear-${tower.at(-1)}`),
    true,
  );
  return { state: { ...places(from), ...tops, empty: true }, actions, goal: { condition: places(to) } };
}

/** Cities with a depot, an airport and a truck each, one plane, and parcels that go between depots. */
export function logistics(cities: number, parcels: number): Problem {
  const vehicles = [
    ...range(cities).map((city) => ({ name: `truck${city}`, stops: [`depot${city}`, `airport${city}`] })),
    { name: 'plane', stops: range(cities).map((city) => `airport${city}`) },
  ];
  const actions = vehicles.flatMap(({ name, stops }) =>
    stops.flatMap((stop): PlanAction<State>[] => [
      ...stops
        .filter((to) => to !== stop)
        .map((to) => ({ name: `${name}-${stop}-${to}`, precondition: { [name]: stop }, belief: { [name]: to } })),
      ...range(parcels).flatMap((id) => [
        { name: `load-${id}-${name}-${stop}`, precondition: { [name]: stop, [id]: stop }, belief: { [id]: name } },
        { name: `unload-${id}-${name}-${stop}`, precondition: { [name]: stop, [id]: name }, belief: { [id]: stop } },
      ]),
    ]),
  );
  const depots = (shift: number) =>
    Object.fromEntries(range(parcels).map((id) => [id, `depot${(id + shift) % cities}`]));
  const parked = Object.fromEntries(vehicles.map(({ name, stops }) => [name, stops[0]]));
  return { state: { ...parked, ...depots(0) }, actions, goal: { condition: depots(1) } };
}

/** The same problem with every `nth` action, and for 1 the goal too, written as functions. */
export function asFunctions(problem: Problem, nth = 1): Problem {
  const test = (facts: object = {}) => {
    const entries = Object.entries(facts);
    return (state: State) => entries.every(([name, value]) => state[name] === value);
  };
  return {
    ...problem,
    actions: problem.actions.map((action, index) =>
      index % nth
        ? action
        : { ...action, precondition: test(action.precondition), belief: () => action.belief as State },
    ),
    goal: nth === 1 ? { condition: test(problem.goal.condition) } : problem.goal,
  };
}
