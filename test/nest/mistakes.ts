import assert from 'node:assert/strict';
import { Controller, Module } from '@nestjs/common';
import { Test } from '@nestjs/testing';
import { Agent, AgentRef, Heddle, HeddleApp, Module as HeddlesModule } from 'heddle';
import { HeddleModule } from 'heddle/nest';
import { sqliteStore } from 'heddle/sqlite';
import { mockModel } from 'heddle/testing';

@Agent()
class Support {}

const heddle = (options = {}) => HeddleModule.forRoot({ agents: [Support], model: mockModel(), ...options });
const compile = (metadata) => Test.createTestingModule(metadata).compile();
const start = async (metadata) => (await compile(metadata)).init();

export const mistakes = {
  'HeddleModule without forRoot says so': () =>
    assert.rejects(start({ imports: [HeddleModule] }), /Import HeddleModule.forRoot\(/),

  'an AgentRef without @InjectAgent says so'() {
    @Controller()
    class Ask {
      constructor(readonly support: AgentRef) {}
    }
    return assert.rejects(start({ imports: [heddle()], controllers: [Ask] }), /Ask injects an AgentRef.*@InjectAgent/);
  },

  async "neither framework's module is taken for the other's"() {
    @HeddlesModule({})
    class AgentsModule {}
    @Module({ providers: [] })
    class NestModule {}
    await assert.rejects(
      start({ imports: [AgentsModule, heddle()] }),
      /AgentsModule: it has Heddle's @Module[^]*"modules"/,
    );
    await assert.rejects(Heddle.create(NestModule), /NestModule is a Nest module[^]*heddle\/nest/);
  },

  'an unknown option of forRoot is reported with its own options': () =>
    assert.rejects(start({ imports: [heddle({ tools: [] })] }), /forRoot has no option "tools"[^]*agents, modules/),

  async 'before init(), the app says to await it, and can be closed'() {
    const nest = await compile({ imports: [heddle({ store: sqliteStore('never-opened.db') })] });
    const app = nest.get(HeddleApp);
    assert.throws(() => app.get(Support), /await init\(\)/);
    await assert.rejects(app.listRuns(), /await init\(\)/);
    await app.close();
  },
};
