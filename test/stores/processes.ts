import { type ChildProcess, spawn } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';

const REGISTER = join(__dirname, '../../scripts/register.cjs');

export interface Child {
  readonly pid: number;
  /** Resolves when the script sends its first message. */
  readonly ready: Promise<unknown>;
  readonly exited: Promise<{ code: number | null; output: string }>;
  signal(signal: NodeJS.Signals): void;
}

/** The child processes of one test. */
export class Processes {
  private readonly running = new Map<ChildProcess, Promise<unknown>>();

  /** Runs a TypeScript file with `setup` as its JSON argument. `wrapper` is a command that goes before Node. */
  start(script: string, setup: unknown, wrapper: string[] = []): Child {
    const [command, ...args] = [...wrapper, process.execPath, '-r', REGISTER, script, JSON.stringify(setup)];
    const child = spawn(command, args, { stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
    let output = '';
    for (const stream of [child.stdout!, child.stderr!]) stream.on('data', (data) => (output += data));
    const exited: Child['exited'] = new Promise((resolve) => {
      child.once('close', (code) => {
        this.running.delete(child);
        resolve({ code, output: output.trim() });
      });
    });
    const ready = new Promise((resolve, reject) => {
      child.once('message', resolve);
      void exited.then(() => reject(new Error(`The process ended before it was ready: ${output}`)));
    });
    ready.catch(() => {});
    this.running.set(child, exited);
    return { pid: child.pid!, ready, exited, signal: (signal) => child.kill(signal) };
  }

  async killAll(): Promise<void> {
    for (const child of this.running.keys()) child.kill('SIGKILL');
    await Promise.all(this.running.values());
  }
}

/** Polls until `condition` holds. The test's own timeout is the limit, and this one ends the polling after it. */
export async function until(condition: () => unknown, limitMs = 55_000): Promise<void> {
  const deadline = Date.now() + limitMs;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${condition}`);
    await setTimeout(15);
  }
}
