/** `source` is a file in heddle/ and the workload that it exports. */
function row(id, label, size, source, params, metric) {
  const [file, workload] = source.split('#');
  return { id, label, size, file: `heddle/${file}.ts`, workload, params, metric };
}

const http = { http: true };
const sqlite = { sqlite: true };

export const wide = [
  row('boot', 'Declare and boot n providers with 2 n tools', 500, 'boot#boot'),
  row('testing-module', 'A testing module of n providers with 2 n tools, and one run', 50, 'boot#testingModule'),
  row('dto-lines', 'A run whose input is a DTO of n nested lines', 100, 'validation#validate'),
  row('stream-anthropic', 'Anthropic stream of n deltas', 2000, 'streams#anthropicStream', http),
  row('stream-responses', 'Responses stream of n deltas', 2000, 'streams#responsesStream', http),
  row('session-memory', 'A turn over HTTP in a session of n messages', 2000, 'sessions#session', http),
  row('session-sqlite', 'The same, on SQLite', 2000, 'sessions#session', { ...http, ...sqlite }),
  row('resume', 'Resume a run of n tool calls on SQLite', 200, 'runs#resume'),
  row('compress', 'Append n messages and compress them', 2000, 'sessions#compress'),
  row('fan-out-branches', 'n parallel branches, each with a model request', 100, 'runs#fanOut'),
  row('fan-out-tools', 'n parallel tool calls in one reply', 100, 'tool-calls#parallelTools'),
  row('goap-prerequisites', 'GOAP: n prerequisites, 3 n actions', 64, 'goap#plan', { kind: 'prerequisites' }),
  row('goap-patch', 'GOAP: stop, patch and start n services', 20, 'goap#plan', { kind: 'rollingPatch' }),
  row('retrieval-memory', 'Search n chunks of 384 dimensions in memory', 10_000, 'retrieval#search'),
  row('retrieval-sqlite', 'The same, on SQLite', 10_000, 'retrieval#search', sqlite),
  row('handler-runs', 'HTTP handler: n streaming runs at once, of 20 deltas', 100, 'http#httpRuns'),
  row('handler-chat', 'HTTP handler: a useChat reply of n deltas', 500, 'http#httpChat'),
  row('mcp', 'n MCP calls over stdio to a Heddle server; wall time', 50, 'tool-calls#mcpCalls', {}, 'wall'),
];
