import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { All, Controller, Global, Inject, Injectable, Module, Req, Res, Scope, UseGuards } from '@nestjs/common';
import { REQUEST } from '@nestjs/core';
import { Test } from '@nestjs/testing';
import { Agent, AgentRef, HeddleApp, InjectAgent, On, openaiCompatible, Tool } from 'heddle';
import { httpHandler, nodeListener, nodeRequest } from 'heddle/http';
import { mcpHandler } from 'heddle/mcp';
import { agentToken, HEDDLE_MODEL, HeddleModule } from 'heddle/nest';
import { sqliteStore } from 'heddle/sqlite';
import { mockModel } from 'heddle/testing';
import { mistakes } from './mistakes';
import { AskController, Audit, Database, Desk, Orders, OrdersModule, ShopModule, Support } from './shop';

/** Calls a tool, and then answers with its result. */
const relaying = (name = 'find', args: object = { id: '7' }) =>
  mockModel(({ messages, lastText }) => (messages.at(-1).role === 'tool' ? lastText : { toolCalls: [{ name, args }] }));

const testing = (metadata, model = relaying()) =>
  Test.createTestingModule(metadata).overrideProvider(HEDDLE_MODEL).useValue(model);

async function using(builder, body) {
  const nest = await builder.compile();
  await Promise.resolve(body(nest)).finally(() => nest.close());
}

async function serving(builder, body, mount = (_nest) => {}) {
  const nest = (await builder.compile()).createNestApplication({ logger: false, forceCloseConnections: true });
  mount(nest);
  await nest.listen(0, '127.0.0.1');
  const post = async (path, json) => {
    const headers = { 'content-type': 'application/json', accept: 'text/event-stream', 'x-user': 'ann' };
    return (await fetch((await nest.getUrl()) + path, { method: 'POST', headers, body: JSON.stringify(json) })).text();
  };
  await body(post, nest).finally(() => nest.close());
}

async function reportOf(builder) {
  const error = await (await builder.compile()).init().then(
    () => assert.fail('It started'),
    (thrown) => thrown,
  );
  return error.problems.map(({ where, what, fix }) => `${where}: ${what} ${fix}`);
}

const rpc = (method, params) =>
  new Request('http://localhost/', {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }),
  });

export const scenarios = {
  ...mistakes,

  'a controller runs an agent whose tools and handlers are Nest providers': () =>
    serving(testing({ imports: [ShopModule] }), async (post, nest) => {
      assert.equal(await post('/ask', { question: 'Where is 7?' }), '7 is shipped');
      assert.deepEqual(nest.get(Audit).calls, ['find']);
      assert.deepEqual(nest.get(Database).log, ['up']);
    }),

  "an agent gets Nest's providers by type and by Nest's @Inject and @Optional": () =>
    using(testing({ imports: [ShopModule] }), async (nest) => {
      const { db, shop, sign, absent } = (await nest.init()).get(HeddleApp).get(Support);
      assert.deepEqual([db === nest.get(Database), shop, sign, absent], [true, 'Reeds', 'Reeds', 'default']);
    }),

  'a testing module works without init(), and with a dependency overridden': () =>
    using(
      testing({ imports: [ShopModule] })
        .overrideProvider(Database)
        .useValue({ status: () => 'lost' }),
      async (nest) => {
        const runs = [nest.get(Desk).support.run('Hi'), nest.get(HeddleApp).agent(Support).run('Hi')];
        assert.deepEqual(await Promise.all(runs), ['7 is lost', '7 is lost']);
      },
    ),

  'a fake can stand in for a tool provider': () =>
    using(
      testing({ imports: [ShopModule] })
        .overrideProvider(Orders)
        .useValue({ find: () => 'fake' }),
      async (nest) => assert.equal(await nest.get(Desk).support.run('Hi'), 'fake'),
    ),

  'a controller can be tested with a fake agent and no HeddleModule'() {
    const providers = [{ provide: agentToken(Support), useValue: { run: () => 'fake' } }];
    return using(Test.createTestingModule({ controllers: [AskController], providers }), (nest) =>
      assert.equal(nest.get(AskController).ask('Hi'), 'fake'),
    );
  },

  'forRootAsync takes its options from other providers'() {
    @Module({ providers: [{ provide: 'ANSWER', useValue: 'Configured.' }], exports: ['ANSWER'] })
    class ConfigModule {}
    const heddle = HeddleModule.forRootAsync({
      imports: [ConfigModule],
      inject: ['ANSWER'],
      useFactory: async (answer) => ({ agents: [Support], model: mockModel([answer]) }),
    });
    return using(Test.createTestingModule({ imports: [OrdersModule, heddle], providers: [Desk] }), async (nest) =>
      assert.equal(await nest.get(Desk).support.run('Hi'), 'Configured.'),
    );
  },

  "an agent in a Nest module's providers is found, initialised once, and can use another agent"() {
    @Agent()
    class Manager {
      inits = 0;
      constructor(@InjectAgent(Support) private readonly support: AgentRef) {}
      onModuleInit = () => this.inits++;
      @Tool() report() {
        return `${this.support.id} reports to me`;
      }
    }
    return using(testing({ imports: [ShopModule], providers: [Manager] }, relaying('report', {})), async (nest) => {
      await nest.init();
      assert.equal(await nest.get(HeddleApp).agent(Manager).run('Hi'), 'Support reports to me');
      assert.equal(nest.get(Manager).inits, 1);
    });
  },

  'a provider can run an agent in its onModuleInit'() {
    @Injectable()
    class Warmup {
      answer;
      constructor(@InjectAgent(Support) private readonly support: AgentRef) {}
      onModuleInit = async () => (this.answer = await this.support.run('Hi'));
    }
    @Global()
    @Module({ providers: [Warmup] })
    class WarmupModule {}
    return using(testing({ imports: [WarmupModule, ShopModule] }), async (nest) =>
      assert.equal((await nest.init()).get(Warmup).answer, '7 is shipped'),
    );
  },

  async 'stored runs resume after every provider is up, and drain before any is destroyed'() {
    const log = [];
    @Injectable()
    class Pool {
      onModuleInit = () => sleep(50).then(() => log.push('up'));
      onModuleDestroy = () => log.push('down');
      @Tool() async query() {
        log.push('query');
        await sleep(50);
        log.push('result');
      }
    }
    @Agent({ tools: [Pool] })
    class Analyst {}
    const folder = mkdtempSync(join(tmpdir(), 'heddle-nest-'));
    const app = (execute) => {
      const heddle = HeddleModule.forRoot({ agents: [Analyst], store: sqliteStore(join(folder, 'runs.db')), execute });
      return testing({ imports: [heddle], providers: [Pool] }, relaying('query', {}));
    };
    await using(app(false), (nest) => nest.get(HeddleApp).agent(Analyst).start('Go'));
    log.length = 0;
    await using(app(true), async (nest) => {
      await nest.init();
      while (!log.includes('query')) await sleep(5);
    });
    rmSync(folder, { recursive: true });
    assert.deepEqual(log, ['up', 'query', 'result', 'down']);
  },

  async 'request-scoped providers are refused, whichever way Heddle would get them'() {
    @Injectable({ scope: Scope.REQUEST })
    class Cart {
      @Tool() empty() {}
    }
    @Injectable()
    class Tenant {
      constructor(@Inject(REQUEST) readonly request) {}
    }
    @Injectable()
    class Invoices {
      constructor(readonly tenant: Tenant) {}
      @Tool() list() {}
    }
    @Injectable({ scope: Scope.REQUEST })
    class Tracer {
      @On('*') trace() {}
    }
    @Injectable({ scope: Scope.REQUEST })
    class Guard {
      wrapTool(call, _ctx, next) {
        return next(call);
      }
    }
    @Agent({ tools: [Cart, Invoices], features: [Guard] })
    class Seller {
      constructor(readonly tenant: Tenant) {}
    }
    @Agent()
    class Buyer {
      constructor(readonly tenant: Tenant) {}
    }
    const providers = [Cart, Tenant, Invoices, Tracer, Guard, Buyer];
    const report = await reportOf(testing({ imports: [HeddleModule.forRoot({ agents: [Seller] })], providers }));
    assert.deepEqual(report.map((line) => line.split(' ')[0]).sort(), providers.map(({ name }) => name).sort());
    for (const line of report) assert.match(line, /request-scoped.*ctx\.user/);
  },

  async 'one report lists every mistake'() {
    class Missing {}
    @Agent({ tools: [Orders] })
    class Lost {
      constructor(readonly missing: Missing) {}
    }
    @Injectable()
    class Unlisted {
      @Tool() search(_tags: string[]) {}
    }
    const imports = [OrdersModule, HeddleModule.forRoot({ agents: [Lost] })];
    const report = await reportOf(Test.createTestingModule({ imports, providers: [Unlisted, Desk, Database, Orders] }));
    const expected = [
      /^Lost.constructor: .*Missing is not provided/,
      /^Unlisted.search: /,
      /^Lost: it needs a model.*HeddleModule.forRoot/,
      /^Orders: .* each provide their own/,
      /^Desk.support: @InjectAgent\(Support\) names no agent/,
    ];
    assert.equal(report.length, expected.length, report.join('\n'));
    expected.forEach((pattern, index) => assert.match(report[index], pattern));
  },

  'the HTTP handler mounts with nest.use': () =>
    serving(
      testing({ imports: [ShopModule] }),
      async (post) => assert.match(await post('/ai/agents/Support/runs', { input: 'Hi' }), /"output":"7 is shipped"/),
      (nest) =>
        nest.use(
          '/ai',
          nodeListener(httpHandler(nest.get(HeddleApp), { agents: [Support], authenticate: () => 'ann' })),
        ),
    ),

  async 'an MCP handler can be made by a provider, before the tools that it publishes exist'() {
    @Injectable()
    class Stock {
      constructor(@Inject('COUNT') readonly total) {}
      @Tool() count() {
        return `${this.total} in stock`;
      }
    }
    const providers = [
      Stock,
      { provide: 'COUNT', useFactory: () => sleep(200, 3) },
      {
        provide: 'MCP',
        inject: [HeddleApp],
        useFactory: (app) => mcpHandler(app, { tools: [Stock], authenticate: () => 'ann', sessions: false }),
      },
    ];
    await using(testing({ imports: [HeddleModule.forRoot()], providers }), async (nest) => {
      await nest.init();
      const reply = await nest.get('MCP')(rpc('tools/call', { name: 'count' }));
      assert.match(await reply.text(), /3 in stock/);
    });
  },

  async 'a request-scoped provider is not published over MCP, before init() or after it'() {
    @Injectable({ scope: Scope.REQUEST })
    class Cart {
      @Tool() empty() {}
    }
    const builder = () => testing({ imports: [HeddleModule.forRoot()], providers: [Cart] });
    const publish = (nest) => mcpHandler(nest.get(HeddleApp), { tools: [Cart], authenticate: () => 'ann' });
    const early = await builder().compile();
    await publish(early);
    await assert.rejects(early.init(), /Cart.*request-scoped/);
    await using(builder(), async (nest) => assert.rejects(publish(await nest.init()), /request-scoped/));
  },

  async 'a testing module asks no hosted model unless it is told to'() {
    let sent = 0;
    const fetch = async () => {
      sent++;
      return Response.json({ choices: [{ message: { content: 'Real.' }, finish_reason: 'stop' }] });
    };
    @Agent()
    class Chat {}
    const builder = (baseUrl) => {
      const model = openaiCompatible('any', { baseUrl, fetch, streaming: false });
      return Test.createTestingModule({ imports: [HeddleModule.forRoot({ agents: [Chat], model })] });
    };
    const ask = (nest) => nest.get(HeddleApp).agent(Chat).run('Hi');
    const hosted = () => builder('https://models.example/v1');
    await using(hosted(), (nest) => assert.rejects(ask(nest), /overrideProvider\(HEDDLE_MODEL\)/));
    assert.equal(sent, 0);
    await using(hosted().overrideProvider(HEDDLE_MODEL).useValue('real'), ask);
    await using(builder('http://127.0.0.1/v1'), ask);
    assert.equal(sent, 2);
  },

  "the HTTP handler mounts in a controller, behind Nest's guards and body parser"() {
    const guard = {
      canActivate: (context) => Boolean(Object.assign(context.switchToHttp().getRequest(), { user: 'cy' })),
    };
    @Controller('ai')
    @UseGuards(guard)
    class AiController {
      listener;
      constructor(app: HeddleApp) {
        const authenticate = (request) => nodeRequest(request).user;
        this.listener = nodeListener(httpHandler(app, { agents: [Support], authenticate, basePath: '/ai' }));
      }
      @All('*path') handle(@Req() req, @Res() res) {
        return this.listener(req, res);
      }
    }
    return serving(testing({ imports: [ShopModule], controllers: [AiController] }), async (post, nest) => {
      assert.match(await post('/ai/agents/Support/runs', { input: 'Hi' }), /"output":"7 is shipped"/);
      assert.equal((await nest.get(HeddleApp).listRuns())[0].user, 'cy');
    });
  },
};
