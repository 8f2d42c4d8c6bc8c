#!/usr/bin/env node
import 'reflect-metadata';
import { main } from './main';

function flushed(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => stream.write('', resolve));
}

// A reader that leaves early, as `head` does, must not cut a run short.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

// With nothing left to wait on, Node would exit with 0 in the middle of a run.
setInterval(() => {}, 60_000);

void main(process.argv.slice(2)).then(async (code) => {
  await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
  // The app may hold a timer or a socket that nothing closes.
  process.exit(code);
});
