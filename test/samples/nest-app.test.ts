import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Test } from '@nestjs/testing';
import { HEDDLE_MODEL } from 'heddle/nest';
import { mockModel } from 'heddle/testing';
import { AppModule, SummariesController } from '../../samples/nest-app/app';
import { OrdersRepository } from '../../samples/nest-app/orders';

test("the controller's agent reads the overridden repository", async () => {
  const model = mockModel([{ toolCalls: [{ name: 'find', args: { id: '1' } }] }, 'A harp.']);
  const nest = await Test.createTestingModule({ imports: [AppModule.with('openai/gpt-5.5')] })
    .overrideProvider(OrdersRepository)
    .useValue({ orders: [{ id: '1', item: 'Harp' }] })
    .overrideProvider(HEDDLE_MODEL)
    .useValue(model)
    .compile();
  expect(await nest.get(SummariesController).summarise('1')).toBe('A harp.');
  expect(model.requests[1].lastText).toBe('{"id":"1","item":"Harp"}');
  await nest.close();
});

test('the sample refunds an order after an approval over HTTP, and exits', async () => {
  const env = { ...process.env, HEDDLE_MODEL: '' };
  const { stdout } = await promisify(execFile)('npm', ['run', 'sample', '--', 'nest-app'], { env });
  expect(stdout).toMatch(/scripted model[^]*ukulele[^]*waiting[^]*"approved":true[^]*"refundedCents":4900/);
});
