import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { scenarios } from './scenarios';

const REGISTER = ['-r', './scripts/register.cjs'];
const NEST_12 = [...REGISTER, '-r', './test/nest/use-nest-12.cjs'];

describe('on Nest 11', () => {
  test.each(Object.keys(scenarios))('%s', (name) => scenarios[name]());
});

// Nest 12 is ESM, which plain jest cannot load.
describe('on Nest 12', () => {
  let report;
  beforeAll(async () => {
    const { stdout } = await promisify(execFile)(process.execPath, [...NEST_12, 'test/nest/run-scenarios.ts']);
    report = JSON.parse(stdout);
    expect(report.version).toMatch(/^12\./);
  });
  test.each(Object.keys(scenarios))('%s', (name) => expect(report.results[name]).toBeNull());
});

test.each([
  [11, REGISTER],
  [12, NEST_12],
])('on Nest %i, SIGTERM lets a run finish before the database closes', async (_version, flags) => {
  const child = spawn(process.execPath, [...flags, 'test/nest/until-sigterm.ts'], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let output = '';
  child.stdout.on('data', (text) => (output += text)).once('data', () => child.kill('SIGTERM'));
  await once(child, 'close');
  expect(output.trim().split('\n')).toEqual(['tool started', 'tool ended', 'Done.', 'database closed']);
});

// Plain jest cannot load the A2A SDK either.
test('the A2A handler mounts before init()', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [...REGISTER, 'test/nest/a2a-before-init.ts']);
  expect(JSON.parse(stdout).result.task.artifacts[0].parts).toMatchObject([{ text: 'It shipped.' }]);
});
