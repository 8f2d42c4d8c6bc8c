import { createServer } from 'node:http';
import { nodeListener } from 'heddle/http';

const servers = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

/** Serves a handler on loopback until the test ends, and gives its URL. */
export async function listen(handler) {
  const server = createServer(nodeListener(handler));
  servers.push(server);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

export async function until(condition) {
  while (!(await condition())) await new Promise((resolve) => setTimeout(resolve, 10));
}
