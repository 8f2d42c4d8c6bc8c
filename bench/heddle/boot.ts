import assert from 'node:assert/strict';
import { Agent, Heddle, Inject, Injectable, Module, Tool } from 'heddle';
import { mockModel, Test } from 'heddle/testing';
import { modelAt, type Params, range } from './setup';
import { Lookup } from './tool-loop';

const MODULE_SIZE = 10;

type Class = new (...args: never[]) => object;

function service(index: number, previous: Class) {
  @Injectable()
  class Service {
    constructor(@Inject(previous) readonly previous: unknown) {}

    @Tool({ name: `find_${index}` })
    find(id: string, limit: number) {
      return `${id} ${limit}`;
    }

    @Tool({ name: `lookup_${index}` })
    lookUp(lookup: Lookup) {
      return lookup.orderId;
    }
  }
  return Service;
}

/** A chain of modules, each with ten services of two tools and an agent over them. Each service needs the one before. */
function declareApp(providers: number) {
  @Injectable()
  class Database {}

  @Module({ providers: [Database], exports: [Database] })
  class DatabaseModule {}

  let previous: Class = Database;
  let root: Class = DatabaseModule;
  for (const id of range(providers / MODULE_SIZE)) {
    const services = range(MODULE_SIZE).map((index) => (previous = service(id * MODULE_SIZE + index, previous)));

    @Agent({ id: `agent${id}`, tools: services })
    class Assistant {}

    @Module({ imports: [root], providers: services, exports: [previous], agents: [Assistant] })
    class FeatureModule {}

    root = FeatureModule;
  }
  return { root, Database };
}

/** The classes are new each time, so nothing that an earlier boot compiled for them can help. */
export function boot({ size }: Params) {
  return {
    async run() {
      const app = await Heddle.create(declareApp(size).root, { model: modelAt() });
      assert.equal(await app.agent('agent0').run('0 of 0'), 'Done after 0.');
      await app.close();
    },
  };
}

export function testingModule({ size }: Params) {
  const { root, Database } = declareApp(size);
  return {
    async run() {
      const app = await Test.createTestingModule({ imports: [root] })
        .overrideProvider(Database)
        .useValue({})
        .overrideModel(mockModel(['Hello.']))
        .compile();
      assert.equal(await app.agent('agent0').run('Hi'), 'Hello.');
      await app.close();
    },
  };
}
