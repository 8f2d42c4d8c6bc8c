const ALL = ['ai-sdk', 'openai-agents', 'langchain', 'mastra'];

function beside(heddle, subjects, folder = 'rivals') {
  return { heddle, ...Object.fromEntries(subjects.map((subject) => [subject, `${folder}/${subject}.mjs`])) };
}

function loop(id, label, steps, http) {
  const files = beside('heddle/tool-loop.ts', http ? [...ALL, 'bare-sdk'] : ALL);
  return {
    id,
    label,
    files,
    workload: 'toolLoop',
    params: { steps, http },
    per: steps,
    unit: 'µs',
    target: http ? 2 : 10,
  };
}

function durable(id, label, sync) {
  const files = beside('heddle/graph.ts', ['langchain']);
  const params = { steps: 1000, sync };
  return { id, label, files, workload: 'durable', params, metric: 'wall', per: 1000, unit: 'µs', target: 5 };
}

function start(id, label, heddle, subjects) {
  return { id, label, files: beside(heddle, subjects, 'start'), metric: 'start', unit: 'ms', target: 1 };
}

export const main = [
  loop('loop-10', 'Tool loop, in-process model, 10 steps; CPU a step', 10),
  loop('loop-200', 'The same, 200 steps', 200),
  loop('wire-10', 'Tool loop over HTTP, 10 steps; CPU a step', 10, true),
  loop('wire-200', 'The same, 200 steps', 200, true),
  {
    id: 'graph-1000',
    label: 'Graph, 1,000 nodes; CPU a node',
    files: beside('heddle/graph.ts', ['langchain', 'mastra']),
    workload: 'graph',
    params: { steps: 1000 },
    per: 1000,
    unit: 'µs',
    target: 10,
  },
  durable('durable-normal', 'Durable on SQLite, 1,000 steps of 1 KB; wall time a step', 'NORMAL'),
  durable('durable-full', 'The same, with a sync to disk at each step', 'FULL'),
  {
    id: 'stream-chat',
    label: 'Streaming over HTTP, 10,000 deltas; CPU a delta',
    files: beside('heddle/streams.ts', [...ALL, 'bare-sdk']),
    workload: 'stream',
    params: { size: 10_000, http: true },
    per: 10_000,
    unit: 'µs',
    target: 2,
  },
  start('start-plain', 'Process start to first answer; wall time', 'start/heddle.ts', [...ALL, 'bare-sdk']),
  start('start-dto', "The same, when Heddle's tool takes a DTO", 'start/heddle-dto.ts', ['ai-sdk']),
  {
    id: 'heap',
    label: 'Heap for each of 2,000 runs inside a tool',
    files: beside('heddle/tool-loop.ts', ALL),
    workload: 'toolLoop',
    params: { steps: 1, runs: 2000 },
    metric: 'heap',
    per: 2000,
    unit: 'KB',
    target: 4,
  },
];
