import fc from 'fast-check';
import { Inject, Module } from 'heddle';
import { boot, moduleOf, problemsOf } from './boot';

let log;
beforeEach(() => {
  log = [];
});

function hooked(name, inject = [], failing = '') {
  const hook = (verb) => async () => {
    await Promise.resolve();
    log.push(`${verb} ${name}`);
    if (verb === failing) throw new Error(`${name} broke`);
  };
  const useFactory = () => ({ onModuleInit: hook('init'), onModuleDestroy: hook('destroy') });
  return { provide: name, inject, useFactory };
}

it('starts dependencies first and stops them last, each once, in any acyclic graph', async () => {
  const graphs = fc.array(fc.record({ edges: fc.array(fc.nat()), position: fc.nat() }), { maxLength: 12 });
  const property = fc.asyncProperty(graphs, async (nodes) => {
    log = [];
    const providers = nodes
      .map(({ edges, position }, n) => [position, hooked(`n${n}`, n === 0 ? [] : edges.map((e) => `n${e % n}`))])
      .sort(([a], [b]) => a - b)
      .map(([, provider]) => provider);
    const app = await boot(moduleOf({ providers }));
    const started = log.splice(0).map((line) => line.slice('init '.length));
    await app.close();

    expect(started.toSorted()).toEqual(providers.map(({ provide }) => provide).sort());
    for (const { provide, inject } of providers) {
      for (const needed of inject) expect(started.indexOf(needed)).toBeLessThan(started.indexOf(provide));
    }
    expect(log).toEqual(started.toReversed().map((name) => `destroy ${name}`));
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

it('starts imported modules first and a module class after its providers, and an alias not again', async () => {
  const inner = moduleOf({ providers: [hooked('inner')] });
  @Module({ imports: [inner], providers: [hooked('outer'), { provide: 'alias', useExisting: 'outer' }] })
  class Root {
    constructor(@Inject('alias') readonly outer) {}
    onModuleInit() {
      log.push('init Root');
    }
  }
  await boot(Root);
  expect(log).toEqual(['init inner', 'init outer', 'init Root']);
});

it('stops what has started when a later onModuleInit fails', async () => {
  const providers = [hooked('a'), hooked('b'), hooked('c', [], 'init'), hooked('d')];
  await expect(boot(moduleOf({ providers }))).rejects.toMatchObject({
    code: 'MODULE_INIT',
    message: '"c".onModuleInit failed: c broke',
    cause: { message: 'c broke' },
  });
  expect(log).toEqual(['init a', 'init b', 'init c', 'destroy b', 'destroy a']);
});

it('closes what a factory opened when the app has a wiring problem, and starts nothing', async () => {
  const pool = { provide: 'pool', useFactory: () => ({ onModuleDestroy: () => log.push('destroy pool') }) };
  await problemsOf(moduleOf({ providers: [pool, hooked('a'), hooked('b', ['absent'])] }));
  expect(log).toEqual(['destroy pool']);
});

it('runs every onModuleDestroy once, even if some throw, and reports them all', async () => {
  const providers = [hooked('a'), hooked('b', [], 'destroy'), hooked('c', [], 'destroy')];
  const app = await boot(moduleOf({ providers }));
  log = [];
  const [first] = await Promise.allSettled([app.close(), app.close()]);
  expect(first.reason).toMatchObject({ code: 'MODULE_DESTROY', message: expect.stringMatching(/c broke\n.*b broke/) });
  expect(log).toEqual(['destroy c', 'destroy b', 'destroy a']);
});
