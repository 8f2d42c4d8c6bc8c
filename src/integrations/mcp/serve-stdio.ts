import { Writable } from 'node:stream';
import type { HeddleApp } from '../../app/heddle-app';
import { Desk, type Visitor } from '../serving/desk';
import type { McpServerOptions } from './publish';
import { serverFactory } from './server-factory';

export interface McpStdioOptions extends McpServerOptions, Visitor {}

/**
 * Serves over stdin and stdout until the client leaves, and then closes the app. Whatever else is written to stdout
 * goes to stderr. Pass a function that creates the app if its startup prints.
 */
export async function serveMcpStdio(
  app: HeddleApp | (() => Promise<HeddleApp>),
  options: McpStdioOptions,
): Promise<void> {
  const protocol = takeStdout();
  const started = typeof app === 'function' ? await app() : app;
  try {
    await started.runner.host?.ready();
    const desk = new Desk(started, { limits: { runsPerUser: 2000 } });
    const factory = await serverFactory(desk, options, 'serveMcpStdio', () => options);
    const { serveStdio, StdioServerTransport } = await import('@modelcontextprotocol/server/stdio');
    const transport = new StdioServerTransport(process.stdin, protocol);
    serveStdio(factory, { transport });
    const { onclose } = transport;
    await new Promise<void>((resolve) => {
      transport.onclose = () => {
        onclose?.();
        resolve();
      };
    });
  } finally {
    await started.close();
  }
}

function takeStdout(): Writable {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  // A failed write reaches the transport through its callback.
  stdout.on('error', () => {});
  return new Writable({ write: (chunk: Buffer, _encoding, done) => void write(chunk, done) });
}
