// A stdio server on the official SDK alone. It notes its pid and each call in the file that LOG names.
const { appendFileSync } = require('node:fs');
const { Server } = require('@modelcontextprotocol/server');
const { serveStdio } = require('@modelcontextprotocol/server/stdio');

const note = (line) => appendFileSync(process.env.LOG, `${line}\n`);
const text = (value) => ({ content: [{ type: 'text', text: value }] });
const tools = {
  env: () => text(JSON.stringify(process.env)),
  die: () => process.exit(1),
  hang: (signal) => new Promise(() => signal.addEventListener('abort', () => note('aborted'))),
};

note(process.pid);
if (process.env.MODE === 'mute') setInterval(() => {}, 1000);
else {
  const create = () => {
    const server = new Server({ name: 'plain', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({
      tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })),
    }));
    server.setRequestHandler('tools/call', ({ params }, { mcpReq }) => {
      note(params.name);
      return tools[params.name](mcpReq.signal);
    });
    return server;
  };
  serveStdio(create, { legacy: process.env.MODE === 'modern' ? 'reject' : 'serve' });
}
