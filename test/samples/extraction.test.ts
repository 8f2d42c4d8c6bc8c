import { mockModel, Test } from 'heddle/testing';
import { AppModule, InvoiceReader, Line } from '../../samples/extraction/app';

test('an email becomes an Invoice, once the model has mended a nested field', async () => {
  const invoice = (quantity) => ({
    json: { supplier: 'Dale Mill', currency: 'GBP', lines: [{ item: 'Yarn', quantity, unitCents: 450 }] },
  });
  const model = mockModel([invoice(0), invoice(12)]);
  const app = await Test.createTestingModule({ imports: [AppModule] })
    .overrideModel(model)
    .compile();
  const result = await app.agent(InvoiceReader).run('12 cones at £4.50');
  expect([result.totalCents(), result.lines[0]]).toEqual([5400, expect.any(Line)]);
  expect(model.requests[1].lastText).toContain('lines[0].quantity');
});
