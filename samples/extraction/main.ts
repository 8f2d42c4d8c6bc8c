import { Heddle } from 'heddle';
import { sampleModel } from '../sample-model';
import { AppModule, type Invoice, InvoiceReader } from './app';

const EMAIL = `Thank you for your order from Dale Mill: 12 cones of indigo yarn at £4.50 each and 2 shuttles at £18.
Please pay by 1 March 2027.`;

async function main() {
  const lines = [
    { item: 'Indigo yarn', quantity: 12, unitCents: 450 },
    { item: 'Shuttle', quantity: 2, unitCents: 1800 },
  ];
  // The first answer breaks a rule of the DTO, so it goes back to the model.
  const model = sampleModel([
    { json: { supplier: 'Dale Mill', currency: 'GBP', lines, due: '1 March 2027' } },
    { json: { supplier: 'Dale Mill', currency: 'GBP', lines, due: '2027-03-01' } },
  ]);
  const app = await Heddle.create(AppModule, { model });
  for await (const event of app.agent(InvoiceReader).stream(EMAIL)) {
    if (event.type === 'partialOutput') console.log('So far:', JSON.stringify(event.value));
    if (event.type === 'agentCompleted') console.log('Total in cents:', (event.output as Invoice).totalCents());
  }
  await app.close();
}

void main();
