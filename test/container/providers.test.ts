import { EventEmitter } from 'node:events';
import { Inject, Injectable, Module, Optional } from 'heddle';
import { boot, moduleOf } from './boot';

@Injectable()
class Database {}

@Injectable()
class Orders {
  constructor(readonly db: Database) {}
}

const bootWith = (...providers) => boot(moduleOf({ providers }));

describe('providers', () => {
  it('makes one instance of a class for each app, whatever the order of the list', async () => {
    const root = moduleOf({ providers: [Orders, Database] });
    const [app, other] = [await boot(root), await boot(root)];
    expect(app.get(Orders).db).toBeInstanceOf(Database);
    expect(app.get(Orders).db).toBe(app.get(Database));
    expect(other.get(Database)).not.toBe(app.get(Database));
  });

  it('supports every form of provider and of token', async () => {
    abstract class Storage {}
    const URL = Symbol('url');
    const app = await bootWith(
      { provide: 'pool', useFactory: async (url, db) => ({ url, db }), inject: [URL, 'alias'] },
      { provide: 'alias', useExisting: Storage },
      { provide: Storage, useClass: Database },
      { provide: URL, useValue: Promise.resolve('db://local') },
    );
    expect(app.get('pool').url).toBe('db://local');
    expect(app.get('pool').db).toBe(app.get(Storage));
    expect(app.get(Storage)).toBeInstanceOf(Database);
  });

  it.each([0, '', false, null, undefined])('injects the value %p', async (value) => {
    const app = await bootWith(
      { provide: '__proto__', useValue: value },
      { provide: 'box', useFactory: (inner) => [inner], inject: ['__proto__'] },
    );
    expect(app.get('box')).toEqual([value]);
    expect(app.get('__proto__')).toBe(value);
  });

  it('does not await an instance or a value that merely has a then method', async () => {
    class Query {
      then() {}
    }
    const value = new Query();
    const app = await bootWith(Query, Orders, { provide: Database, useValue: value });
    expect(app.get(Query) instanceof Query).toBe(true);
    expect(app.get(Orders).db === value).toBe(true);
  });

  it('injects properties by token or by type, and leaves optional ones at their defaults', async () => {
    @Injectable()
    class Report {
      @Inject('title') title: string;
      @Inject() db: Database;
      @Optional() @Inject('footer') footer = 'none';
      constructor(
        @Optional() readonly orders?: Orders,
        @Optional() readonly limit: number = 10,
        @Optional() readonly present?: Database,
      ) {}
    }
    const app = await bootWith(
      Report,
      Database,
      { provide: 'title', useValue: 'Sales' },
      { provide: 'made', useFactory: (x = 'default') => x, inject: [{ token: 'absent', optional: true }] },
    );
    const db = app.get(Database);
    expect({ ...app.get(Report) }).toEqual({ title: 'Sales', db, footer: 'none', limit: 10, present: db });
    expect(app.get('made')).toBe('default');
  });

  it('says how to provide a token that get does not know', async () => {
    const app = await bootWith();
    expect(() => app.get(Orders)).toThrow('Orders is not provided by any module. Add Orders to the providers of');
  });
});

describe('inheritance', () => {
  @Injectable()
  class Base {
    @Inject('label') label;
    constructor(@Inject('dependency') readonly dependency) {}
  }
  const label = { provide: 'label', useValue: 'base' };

  it('injects an inherited constructor and inherited properties', async () => {
    class Middle extends Base {
      field = 1;
    }
    @Injectable()
    class Leaf extends Middle {}
    const app = await bootWith(Leaf, label, { provide: 'dependency', useValue: 7 });
    expect({ ...app.get(Leaf) }).toEqual({ dependency: 7, field: 1, label: 'base' });
  });

  it("does not apply the parent's @Inject to a constructor of the subclass's own", async () => {
    @Injectable()
    class Typed extends Base {
      @Inject('other') declare label;
      constructor(db: Database) {
        super(db);
      }
    }
    class Fixed extends Base {
      constructor() {
        super('fixed');
      }
    }
    const app = await bootWith(Typed, Fixed, Database, label, { provide: 'other', useValue: 'sub' });
    expect(app.get(Typed).dependency).toBe(app.get(Database));
    expect([app.get(Typed).label, app.get(Fixed).label, app.get(Fixed).dependency]).toEqual(['sub', 'base', 'fixed']);
  });

  it("passes nothing to a library's base class", async () => {
    @Injectable()
    class Bus extends EventEmitter {}
    expect((await bootWith(Bus)).get(Bus)).toBeInstanceOf(EventEmitter);
  });
});

describe('modules', () => {
  const greeting = (text) => ({ provide: 'greeting', useValue: text });
  const reader = (name) => ({ provide: name, useFactory: (text) => text, inject: ['greeting'] });

  it('shares one instance among the importers of a module, also through re-exports', async () => {
    const data = moduleOf({ providers: [Database], exports: [Database] });
    const inner = moduleOf({ imports: [data], exports: [data] });
    const outer = moduleOf({ imports: [inner], exports: [inner] });
    const sales = moduleOf({ imports: [data], providers: [{ provide: 'db', useExisting: Database }] });
    const app = await boot(moduleOf({ imports: [outer, sales], providers: [Orders] }));
    expect(app.get(Orders).db).toBe(app.get('db'));
  });

  it("builds a singleton from its own module's providers, whoever asks for it first", async () => {
    const shared = moduleOf({ providers: [greeting('shared'), reader('theirs')], exports: ['theirs'] });
    const both = { provide: 'both', useFactory: (...all) => all, inject: ['theirs', 'greeting'] };
    const app = await boot(moduleOf({ imports: [shared], providers: [both, greeting('root')] }));
    expect(app.get('both')).toEqual(['shared', 'root']);
    expect(app.get('greeting')).toBe('root');
  });

  @Module({ providers: [greeting('default')], exports: ['greeting'] })
  class Greetings {
    static with(text, global = false) {
      return { module: Greetings, global, providers: [greeting(text)] };
    }
  }

  it('keeps two configurations of one dynamic module apart', async () => {
    const passOn = moduleOf({ imports: [Greetings.with('hello')], exports: [Greetings] });
    const imports = [
      moduleOf({ imports: [passOn], providers: [reader('en')] }),
      moduleOf({ imports: [Greetings.with('你好')], providers: [reader('zh')] }),
      moduleOf({ imports: [Greetings], providers: [reader('plain')] }),
    ];
    const app = await boot(moduleOf({ imports }));
    expect(['en', 'zh', 'plain'].map((token) => app.get(token))).toEqual(['hello', '你好', 'default']);
  });

  it('prefers the first import, and any import to a global module', async () => {
    const imports = [
      Greetings.with('global', true),
      moduleOf({ providers: [reader('far')] }),
      moduleOf({ imports: [Greetings.with('first'), Greetings.with('second')], providers: [reader('near')] }),
    ];
    const app = await boot(moduleOf({ imports }));
    expect([app.get('far'), app.get('near')]).toEqual(['global', 'first']);
  });

  it('boots a chain of 5,000 providers and one of 2,000 modules', async () => {
    const providers = Array.from({ length: 5000 }, (_, n) => ({
      provide: `p${n}`,
      useFactory: (next) => next + 1,
      inject: [`p${n + 1}`],
    }));
    let last = moduleOf({ providers: [{ provide: 'p5000', useValue: 0 }], exports: ['p5000'] });
    for (let n = 0; n < 2000; n++) last = moduleOf({ imports: [last], exports: [last] });
    expect((await boot(moduleOf({ imports: [last], providers }))).get('p0')).toBe(5000);
  });
});
