import ts from 'typescript';
import * as heddle from 'heddle';
import { Inject, Injectable, Optional } from 'heddle';
import { boot, moduleOf, named, problemsOf } from './boot';

@Injectable()
class Database {}

@Injectable()
class Orders {
  constructor(readonly db: Database) {}
}

const problemsWith = (...providers) => problemsOf(moduleOf({ providers }));
const only = (pattern) => [expect.stringMatching(pattern)];

describe('a dependency that the module cannot see', () => {
  it('is reported with class, index, name, module and fix', async () => {
    expect(await problemsWith(Orders)).toEqual([
      'Orders.constructor: parameter 0 ("db") cannot be injected in AppModule: Database is not provided by any ' +
        'module. Add Database to the providers of AppModule, or import a module that exports it.',
    ]);
  });

  it('names the module that does not export it', async () => {
    const imports = [moduleOf({ providers: [Database] }, 'Data')];
    expect(await problemsOf(moduleOf({ imports, providers: [Orders] }))).toEqual(
      only('Data, which does not export it. Add Database to the exports of Data.'),
    );
  });

  it('names the module to import, as imports are not passed on by themselves', async () => {
    const imports = [moduleOf({ imports: [moduleOf({ providers: [Database], exports: [Database] }, 'Data')] })];
    expect(await problemsOf(moduleOf({ imports, providers: [Orders] }))).toEqual(
      only('Add Data to the imports of AppModule.'),
    );
  });

  it('does not advise a module to import its importer', async () => {
    const imports = [moduleOf({ providers: [Orders] }, 'Sales')];
    expect(await problemsOf(moduleOf({ imports, providers: [Database] }))).toEqual(only('Move Database to a module'));
  });

  it('points out another class of the same name', async () => {
    expect(await problemsWith(Orders, named('Database'))).toEqual(only('A different token is also named Database'));
  });

  it('names a property, an inherited parameter, a factory and an alias', async () => {
    class Archive extends Orders {
      @Inject('path') path;
    }
    const factory = { provide: 'pool', useFactory: () => 1, inject: ['url'] };
    expect(await problemsWith(Archive, factory, { provide: 'alias', useExisting: Symbol('real') })).toEqual([
      expect.stringContaining('Archive.constructor: parameter 0 ("db"), inherited from Orders, cannot'),
      expect.stringContaining('Archive.path: the property cannot'),
      expect.stringContaining('"pool" in AppModule: inject[0] cannot'),
      expect.stringContaining('useExisting cannot be injected in AppModule: Symbol(real)'),
    ]);
  });
});

describe('construction', () => {
  it('reports the path of a cycle once and constructs none of its members', async () => {
    const make = jest.fn();
    const link = (provide, ...inject) => ({ provide, useFactory: make, inject });
    expect(await problemsWith(link('top', 'a'), link('a', 'b'), link('b', 'c'), link('c', 'a', 'b'))).toEqual(
      only('circular dependency: "a" -> "b" -> "c" -> "a"'),
    );
    expect(make).not.toHaveBeenCalled();
  });

  it('reports a throwing constructor and a rejecting factory together, and not their dependants', async () => {
    class Broken {
      constructor() {
        throw new RangeError('no port');
      }
    }
    const rejecting = { provide: 'pool', useFactory: () => Promise.reject('refused') };
    expect(await problemsWith(Orders, { provide: Database, useClass: Broken }, rejecting)).toEqual([
      expect.stringMatching(/Database in AppModule: .* RangeError: no port .*at new Broken .*problems\.test\.ts/),
      expect.stringMatching(/"pool" in AppModule: .*refused/),
    ]);
  });
});

describe('type metadata', () => {
  function compile(source, emitDecoratorMetadata) {
    const decorators = { experimentalDecorators: true, emitDecoratorMetadata };
    const compilerOptions = { target: 'es2022', module: 'commonjs', ...decorators };
    const imports = "import { Inject, Injectable, Optional } from 'heddle';";
    const { outputText } = ts.transpileModule(imports + source, { compilerOptions });
    const exports = {};
    new Function('exports', 'require', outputText)(exports, (name) => (name === 'heddle' ? heddle : {}));
    return exports.Service;
  }
  const service = (parameters) => `@Injectable() export class Service { constructor(${parameters}) {} }`;

  it.each([
    ["import type { Db } from './db';", 'db: Db', 'not "import type"'],
    ['interface Db {}', 'db: Db', 'If it is an interface'],
    ["import { Db } from './still-loading';", 'db: Db', 'circular file import'],
    ["import { DB } from './still-loading';", '@Inject(DB) db', '@Inject\\(undefined\\). Two files probably import'],
    ['', 'db: string', 'is of type String'],
  ])('explains %s %s', async (preamble, parameter, cause) => {
    expect(await problemsWith(compile(preamble + service(parameter), true))).toEqual(
      only(`^Service.constructor: parameter 0 \\("db"\\) .*${cause}`),
    );
  });

  it('blames the compiler when a decorated class has none, even for an optional parameter', async () => {
    expect(await problemsWith(compile(service('@Optional() db: Date'), false))).toEqual(
      only('emitDecoratorMetadata.*swc.*tsx and esbuild'),
    );
  });

  it('blames the missing @Injectable when the class has no decorator', async () => {
    class Bare {
      constructor(readonly db: Database) {}
    }
    expect(await problemsWith(Bare, Database)).toEqual(only('Add @Injectable\\(\\) to Bare'));
  });

  it('is not needed when every parameter has @Inject', async () => {
    const Service = compile(service("@Inject('a') readonly a, readonly b = 2, @Inject('a') readonly c = 3"), false);
    const app = await boot(moduleOf({ providers: [Service, { provide: 'a', useValue: 1 }] }));
    expect({ ...app.get(Service) }).toEqual({ a: 1, b: 2, c: 1 });
  });

  it('does not let @Optional hide an undefined token', async () => {
    class Service {
      @Optional() @Inject(undefined) db;
    }
    expect(await problemsWith(Service)).toEqual(only('Service.db: the property has @Inject\\(undefined\\)'));
  });
});

describe('a malformed module', () => {
  const Other = moduleOf({}, 'Other');

  it.each([
    [{ imports: [Database] }, 'imports\\[0\\]: Database is not a module'],
    [{ imports: [Other, undefined] }, 'imports\\[1\\]: the module is undefined. Two files'],
    [{ imports: [Promise.resolve(Other)] }, 'a promise is not a module'],
    [{ imports: [{ providers: [] }] }, 'an object is not a module'],
    [{ imports: Other }, 'AppModule.imports: it is Other, not an array'],
    [{ controllers: [] }, 'AppModule.controllers: a module has no such list'],
    [{ exports: [Database] }, 'AppModule does not provide it'],
    [{ exports: [Other] }, 'AppModule does not import it'],
    [{ exports: [undefined] }, 'exports\\[0\\]: the entry is undefined'],
    [{ agents: [{ provide: 'a', useValue: 1 }] }, 'an agent must be a class'],
    [{ providers: [Other] }, 'Other is a module. Move it to "imports"'],
    [{ providers: [undefined] }, 'providers\\[0\\]: the entry is undefined'],
    [{ providers: [null] }, 'null is not a provider'],
    [{ providers: [() => 1] }, 'a function is not a provider'],
    [{ providers: [[Database]] }, 'an array is not a provider'],
    [{ providers: [{ provide: 7, useValue: 1 }] }, '"provide" is 7'],
    [{ providers: [Orders, { provide: Database }] }, 'nothing says how to make it'],
    [{ providers: [{ provide: 'a', useValue: 1, useClass: Database }] }, 'it has useValue and useClass'],
    [{ providers: [{ provide: 'a', useClass: undefined }] }, 'useClass is undefined. Two files'],
    [{ providers: [{ provide: 'a', useFactory: 1 }] }, 'useFactory is 1'],
    [{ providers: [{ provide: 'a', useFactory: (db) => db }] }, 'nothing is injected'],
    [{ providers: [{ provide: 'a', useFactory: () => 1, inject: [undefined] }] }, 'inject\\[0\\] is undefined'],
    [{ providers: [{ provide: 'a', useClass: Database, inject: [] }] }, 'no effect beside useClass'],
    [{ providers: [{ provide: 'a', useClass: Database, scope: 2 }] }, 'Providers are singletons'],
  ])('%j is reported as /%s/', async (metadata, message) => {
    expect(await problemsOf(moduleOf(metadata))).toEqual(only(message));
  });

  it.each([Database, undefined])('%p is refused as the root', async (root) => {
    expect(await problemsOf(root)).toEqual(only('^The root module: '));
  });
});

it.each([
  '@Inject("db") member;',
  '@Optional() member;',
  '@LLMDescription("A field") member;',
  '@Node() member;',
  '@Tool() member() {}',
])('names the setting to change when %s is compiled as a standard decorator', (member) => {
  const source = `import { Inject, LLMDescription, Node, Optional, Tool } from 'heddle'; class Service { ${member} }`;
  const { outputText } = ts.transpileModule(source, { compilerOptions: { target: 'es2022', module: 'commonjs' } });
  const load = () => new Function('exports', 'require', outputText)({}, () => heddle);
  expect(load).toThrow(/"member" was compiled as a standard .*"experimentalDecorators"/);
});
