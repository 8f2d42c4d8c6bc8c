import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { mockModel, Test } from 'heddle/testing';
import { AppModule, Support } from '../../samples/support-desk/app';
import { Database } from '../../samples/support-desk/database';

test('the desk answers from the injected database', async () => {
  const model = mockModel([{ toolCalls: [{ name: 'find', args: { id: '7' } }] }, 'It shipped.']);
  const app = await Test.createTestingModule({ imports: [AppModule] })
    .overrideProvider(Database)
    .useValue({ order: (id) => ({ id, status: 'shipped' }) })
    .overrideModel(model)
    .compile();
  expect(await app.agent(Support).run('Where is order 7?')).toBe('It shipped.');
  expect(model.requests[1].lastText).toBe('{"id":"7","status":"shipped"}');
});

test('a refund is paid only after approval', async () => {
  const model = mockModel([{ toolCalls: [{ name: 'refund', args: { orderId: '7', cents: 100 } }] }, 'Refunded.']);
  const app = await Test.createTestingModule({ imports: [AppModule] })
    .overrideModel(model)
    .compile();
  const run = await app.agent(Support).start('Refund a dollar on order 7');
  const { pending } = await run.outcome();
  expect(app.get(Database).order('7').refundedCents).toBe(0);
  await run.answer(pending[0].id, { approved: true });
  await run.outcome();
  expect(app.get(Database).order('7').refundedCents).toBe(100);
});

test('npm start says that the model is scripted, and shows the calls and the approval', async () => {
  const { stdout } = await promisify(execFile)('npm', ['start'], { env: { ...process.env, HEDDLE_MODEL: '' } });
  expect(stdout).toMatch(/scripted model[^]*-> find[^]*Approve refund[^]*-> refund[^]*refunded \$49.00/);
});
