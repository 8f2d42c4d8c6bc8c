import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Agent, HeddleApp, Tool } from 'heddle';
import { HeddleModule } from 'heddle/nest';
import { mockModel } from 'heddle/testing';

@Injectable()
class Database {
  @Tool()
  async query() {
    const stopping = once(process, 'SIGTERM');
    console.log('tool started');
    await stopping;
    await sleep(50);
    console.log('tool ended');
  }

  onModuleDestroy() {
    console.log('database closed');
  }
}

@Agent({ tools: [Database] })
class Analyst {}

const model = mockModel([{ toolCalls: [{ name: 'query' }] }, 'Done.']);

@Module({ imports: [HeddleModule.forRoot({ agents: [Analyst], model })], providers: [Database] })
class AppModule {}

async function main() {
  const nest = await NestFactory.create(AppModule, { logger: false });
  await nest.enableShutdownHooks().listen(0, '127.0.0.1');
  console.log(await nest.get(HeddleApp).agent(Analyst).run('Go'));
}

void main();
