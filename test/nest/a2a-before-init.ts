import { Test } from '@nestjs/testing';
import { HeddleApp } from 'heddle';
import { a2aHandler } from 'heddle/a2a';
import { nodeListener } from 'heddle/http';
import { HEDDLE_MODEL } from 'heddle/nest';
import { mockModel } from 'heddle/testing';
import { ShopModule, Support } from './shop';

/** Mounts an agent before Nest has started, sends it a message and prints the reply. */
async function main() {
  const builder = Test.createTestingModule({ imports: [ShopModule] });
  const module = await builder
    .overrideProvider(HEDDLE_MODEL)
    .useValue(mockModel(['It shipped.']))
    .compile();
  const nest = module.createNestApplication({ logger: false, forceCloseConnections: true });
  nest.use('/a2a', nodeListener(await a2aHandler(nest.get(HeddleApp), { agent: Support, authenticate: () => 'ann' })));
  await nest.listen(0, '127.0.0.1');

  const message = { messageId: '1', role: 'ROLE_USER', parts: [{ text: 'Where is 7?' }] };
  const reply = await fetch(`${await nest.getUrl()}/a2a`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message } }),
  });
  console.log(await reply.text());
  await nest.close();
}

void main();
