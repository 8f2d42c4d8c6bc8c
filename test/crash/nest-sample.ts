// Nest does not load in jest, so its sample is crashed here.
import { NestFactory } from '@nestjs/core';
import { HeddleApp } from 'heddle';
import { HeddleModule } from 'heddle/nest';
import { crashTest, mockModel } from 'heddle/testing';
import { Support } from '../../samples/nest-app/app';
import { OrdersModule, OrdersRepository } from '../../samples/nest-app/orders';

class Root {}

void crashTest(() => {
  const model = mockModel([{ toolCalls: [{ name: 'refund', args: { orderId: '7', cents: 1 } }] }, 'Refunded']);
  const repositories = [];
  const create = async (options) => {
    const imports = [OrdersModule, HeddleModule.forRoot({ agents: [Support], model, ...options })];
    const nest = await NestFactory.createApplicationContext({ module: Root, imports }, { logger: ['error'] });
    repositories.push(nest.get(OrdersRepository));
    return nest.get(HeddleApp);
  };
  const effects = () => repositories.reduce((cents, { orders }) => cents + orders[0].refundedCents, 0);
  return { create, agent: Support, input: 'Refund it', answer: () => ({ approved: true }), effects };
}).then((report) => console.log(JSON.stringify(report)));
