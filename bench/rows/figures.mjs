const graph = { file: 'heddle/graph.ts' };
const runs = { file: 'heddle/runs.ts' };
const aStar = { baseline: { name: 'plain A*', workload: 'planPlainly' } };

function goap(id, label, kind, size, more) {
  return { id, label, file: 'heddle/goap.ts', workload: 'plan', params: { kind, size }, unit: 'ms', ...more };
}

export const figures = [
  {
    id: 'long-graph',
    label: 'Graph, 100,000 nodes in one run; CPU a node',
    ...graph,
    workload: 'graph',
    params: { steps: 100_000 },
    per: 100_000,
    unit: 'µs',
    atMost: 3,
  },
  {
    id: 'long-durable',
    label: 'Durable on SQLite, 10,000 idempotent steps of 1 KB; wall time a step',
    ...graph,
    workload: 'durable',
    params: { steps: 10_000, sync: 'NORMAL' },
    metric: 'wall',
    per: 10_000,
    unit: 'µs',
    atMost: 240,
  },
  {
    id: 'disk',
    label: 'The SQLite file after 1,000 steps of 1 KB',
    ...graph,
    workload: 'diskSize',
    params: { steps: 1000 },
    unit: 'MB',
    atMost: 2.5,
  },
  {
    id: 'waiting',
    label: 'Heap for each of 2,000 runs that wait for a person, on SQLite',
    ...runs,
    workload: 'waitingHeap',
    params: { size: 2000 },
    per: 2000,
    unit: 'bytes',
  },
  {
    id: 'memory-store',
    label: 'Heap for each of 100,000 more runs, once the memory store is full',
    ...runs,
    workload: 'memoryStoreHeap',
    params: { size: 100_000 },
    per: 100_000,
    unit: 'bytes',
  },
  {
    id: 'dto-baseline',
    label: 'A run whose input is a DTO of 10 nested lines',
    file: 'heddle/validation.ts',
    workload: 'validate',
    params: { size: 10 },
    unit: 'µs',
    baseline: { name: 'class-validator alone', workload: 'classValidator' },
  },
  goap('plan-ten', 'GOAP: a chain of 10 actions', 'chain', 10, { ...aStar, unit: 'µs', atMost: 50 }),
  goap('plan-wide', 'GOAP: 64 prerequisites, a cheap and a dear action for each, 64 irrelevant', 'prerequisites', 64, {
    atMost: 100,
  }),
  goap('plan-gripper', 'GOAP: Gripper with 8 balls', 'gripper', 8, { ...aStar, atMost: 2000 }),
  goap('plan-logistics', 'GOAP: Logistics with 2 cities and 4 parcels', 'logistics', 4, aStar),
  goap('plan-patch', 'GOAP: stop, patch and start 7 services', 'rollingPatch', 7, aStar),
  {
    id: 'plan-functions',
    label: 'GOAP: states generated when every action is a function',
    file: 'heddle/goap.ts',
    workload: 'generationRate',
    params: { size: 40 },
    unit: '/s',
    atLeast: 200_000,
  },
];
