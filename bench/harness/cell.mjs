// Measures one cell, in a process of its own. A workload gives `run`, which checks its own result, and optionally
// `before`, which is not timed. A workload with a `sample` function measures itself.
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { tools } from '../script.cjs';

const WARM_UP_MS = 3000;
const SAMPLE_MS = 400;
const SAMPLES = 5;
/** A cell whose one run takes longer than this gets three samples. */
const SLOW_MS = 1500;

const CLOCKS = {
  wall: () => performance.now(),
  cpu() {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1000;
  },
};

/** Milliseconds for one run, as the mean of as many as fill `duration`. */
async function timeRuns({ before, run }, now, duration) {
  const began = now();
  let untimed = 0;
  let runs = 0;
  for (let batch = 1; now() - began < duration; batch = Math.ceil(runs / 10)) {
    for (let left = batch; left > 0; left--, runs++) {
      if (before) {
        const paused = now();
        await before();
        untimed += now() - paused;
      }
      await run();
    }
  }
  return (now() - began - untimed) / runs;
}

async function repeat(times, sample) {
  const samples = [];
  while (samples.length < times) samples.push(await sample());
  return samples;
}

async function heapUsed() {
  await sleep(20);
  gc();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

/** The bytes that `runs` runs hold while all of them are inside a tool. */
async function heapInsideTool({ answer }, runs) {
  const before = await heapUsed();
  const releases = [];
  const answers = [];
  await new Promise((allInside, failed) => {
    tools.hold = () => new Promise((release) => releases.push(release) === runs && allInside());
    while (answers.length < runs) answers.push(answer());
    Promise.all(answers).catch(failed);
  });
  const held = (await heapUsed()) - before;
  for (const release of releases) release();
  await Promise.all(answers);
  return held;
}

async function samplesOf(cell, { metric, params }) {
  if (cell.sample) return repeat(cell.samples ?? 3, () => cell.sample(heapUsed));
  if (metric === 'heap') {
    await heapInsideTool(cell, params.runs / 10);
    return repeat(3, () => heapInsideTool(cell, params.runs));
  }
  const slow = (await timeRuns(cell, CLOCKS[metric], WARM_UP_MS)) > SLOW_MS;
  return repeat(slow ? 3 : SAMPLES, () => timeRuns(cell, CLOCKS[metric], SAMPLE_MS));
}

const job = JSON.parse(process.argv[2]);
const subject = await import(pathToFileURL(job.file));
const cell = await subject[job.workload](job.params);
const samples = await samplesOf(cell, job);
await cell.close?.();
process.stdout.write(`\n${JSON.stringify(samples)}`, () => process.exit());
