import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { BENCH, BUILD, ROOT } from './prepare.mjs';

const TIMEOUT_MS = 300_000;
const STARTS = 21;

// Nothing is inherited, so no key, proxy or tracing setting reaches a cell.
const ENVIRONMENT = {
  PATH: dirname(process.execPath) + delimiter + process.env.PATH,
  NODE_ENV: 'production',
  DO_NOT_TRACK: '1',
  LANGSMITH_TRACING: 'false',
  MASTRA_TELEMETRY_DISABLED: '1',
  OPENAI_AGENTS_DISABLE_TRACING: '1',
};

async function node(args, env = ENVIRONMENT) {
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT, env, timeout: TIMEOUT_MS });
  return stdout.trim();
}

/** A path within bench/. TypeScript runs from the build. */
function locate(file) {
  return file.endsWith('.ts') ? join(BUILD, 'bench', file.replace(/ts$/, 'js')) : join(BENCH, file);
}

function median(samples) {
  return samples.toSorted((a, b) => a - b)[Math.floor(samples.length / 2)];
}

/** Milliseconds from spawning a process until it has answered and ended. The first start only warms the cache. */
async function timeStarts(file, url) {
  const times = [];
  while (times.length <= STARTS) {
    const began = performance.now();
    assert.equal(await node([locate(file), url]), 'Done after 0.');
    times.push(performance.now() - began);
  }
  return times.slice(1);
}

async function sampleCell({ file, workload, metric, params }, url) {
  const folder = mkdtempSync(join(tmpdir(), 'heddle-bench-'));
  const job = { file: locate(file), workload, metric, params: { ...params, url: params?.http && url, folder } };
  try {
    const output = await node([...process.execArgv, '--expose-gc', locate('harness/cell.mjs'), JSON.stringify(job)]);
    return JSON.parse(output.split('\n').at(-1));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** The median of a cell's samples, in milliseconds or bytes for each `per`. A cell that fails gives NaN. */
export async function measure({ metric = 'cpu', per = 1, ...cell }, url) {
  const name = `${cell.file} ${cell.workload ?? ''} ${JSON.stringify(cell.params ?? {})}`;
  try {
    const samples = await (metric === 'start' ? timeStarts(cell.file, url) : sampleCell({ ...cell, metric }, url));
    console.error(`${name}: ${samples.map((sample) => Number((sample / per).toPrecision(3))).join(' ')}`);
    return median(samples) / per;
  } catch (error) {
    console.error(`${name} failed: ${error.stderr || error.message}`);
    process.exitCode = 1;
    return NaN;
  }
}

/** Runs a benchmark that is a program of its own, and gives what it printed. */
export async function runProgram(name) {
  const output = await node(['-r', './scripts/register.cjs', `bench/${name}/index.ts`], process.env);
  return ['```text', output, '```'].join('\n');
}
