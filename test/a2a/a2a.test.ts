import { execFile } from 'node:child_process';
import { Agent, tool } from 'heddle';
import { A2aAgent } from 'heddle/a2a';
import { mockModel, Test } from 'heddle/testing';
import { calling } from '../support/boot';

// The A2A SDK does not load in jest, so these suites run on Node's own test runner.
test.each(['server', 'client'])('the A2A %s passes its suite against the official SDK', async (suite) => {
  const args = ['-r', './scripts/register.cjs', '--test-reporter=tap', `test/a2a/${suite}.child.ts`];
  const report = await new Promise((resolve) => {
    execFile(process.execPath, args, { timeout: 55_000 }, (error, stdout, stderr) =>
      resolve(`${stdout}${stderr}exit ${error?.code ?? error?.signal ?? 0}`),
    );
  });
  expect(report).toMatch(/# pass [1-9]\d*\n# fail 0\n# cancelled 0\n[^]*exit 0$/);
});

test('an app with a remote agent can be tested in jest, with a fake in its place', async () => {
  @Agent({ tools: [A2aAgent] })
  class Boss {}
  const providers = [{ provide: A2aAgent, useValue: new A2aAgent({ url: 'http://127.0.0.1:1' }) }];
  const model = mockModel([calling('Billing'), 'Done']);
  await using app = await Test.createTestingModule({ providers, agents: [Boss] })
    .overrideProvider(A2aAgent)
    .useValue({ listTools: () => [tool({ name: 'Billing', execute: () => 'Paid' })] })
    .overrideModel(model)
    .compile();
  await app.agent(Boss).run('Go');
  expect(model.requests[1].lastText).toBe('Paid');
});
