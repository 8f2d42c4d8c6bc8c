const APP = `import { Agent, type HeddleOptions, Injectable, LLMDescription, Module, Tool } from 'heddle';

@Injectable()
export class Orders {
  private readonly statuses = new Map([['7', 'shipped']]);

  @Tool()
  @LLMDescription('Look up an order')
  find(@LLMDescription('Order number') id: string) {
    return this.statuses.get(id) ?? 'There is no such order.';
  }

  @Tool({ approval: true })
  @LLMDescription('Cancel an order')
  cancel(@LLMDescription('Order number') id: string) {
    return this.statuses.delete(id) ? 'Cancelled.' : 'There is no such order.';
  }
}

@Agent({ systemPrompt: 'You help customers with their orders.', tools: [Orders] })
export class Support {}

@Module({ providers: [Orders], agents: [Support] })
export class AppModule {}

export const options: HeddleOptions = { model: process.env.HEDDLE_MODEL ?? 'openai/gpt-5.5' };
`;

const MAIN = `import { Heddle } from 'heddle';
import { AppModule, options, Support } from './app';

async function main() {
  const app = await Heddle.create(AppModule, options);
  try {
    console.log(await app.agent(Support).run(process.argv[2] ?? 'Where is order 7?'));
  } finally {
    await app.close();
  }
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
`;

const TEST = `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { mockModel, Test } from 'heddle/testing';
import { AppModule, Support } from './app';

test('Support looks an order up before it answers', async (t) => {
  const model = mockModel([{ toolCalls: [{ name: 'find', args: { id: '7' } }] }, 'It has shipped.']);
  const app = await Test.createTestingModule({ imports: [AppModule] }).overrideModel(model).compile();
  t.after(() => app.close());

  assert.equal(await app.agent(Support).run('Where is order 7?'), 'It has shipped.');
  assert.equal(model.requests[1].lastText, 'shipped');
});
`;

const ENV = `# The model as provider/id, and its provider's key. Keep this file out of version control.
HEDDLE_MODEL=openai/gpt-5.5
OPENAI_API_KEY=
`;

const COMPILER_OPTIONS = {
  target: 'es2022',
  module: 'nodenext',
  types: ['node'],
  strict: true,
  experimentalDecorators: true,
  emitDecoratorMetadata: true,
  useDefineForClassFields: false,
  skipLibCheck: true,
  rootDir: 'src',
  outDir: 'dist',
};

const SCRIPTS = {
  test: 'tsc && node --test dist/app.test.js',
  check: 'heddle check src/app.ts',
  chat: 'heddle chat src/app.ts',
  dev: 'heddle dev src/app.ts',
  start: 'tsc && node --env-file=.env dist/main.js',
};

/** What `heddle init` writes, by path. `heddle` is what the project installs Heddle from. */
export function projectFiles(name: string, heddle: string): [path: string, text: string][] {
  const devDependencies = { '@types/node': '^22.0.0', typescript: '~6.0' };
  const manifest = {
    name,
    private: true,
    type: 'commonjs',
    scripts: SCRIPTS,
    dependencies: { heddle },
    devDependencies,
  };
  return [
    ['package.json', `${JSON.stringify(manifest, null, 2)}\n`],
    ['tsconfig.json', `${JSON.stringify({ compilerOptions: COMPILER_OPTIONS, include: ['src'] }, null, 2)}\n`],
    ['.gitignore', 'node_modules/\ndist/\n.env\n*.db\n*.db-*\n'],
    ['.env', ENV],
    ['src/app.ts', APP],
    ['src/main.ts', MAIN],
    ['src/app.test.ts', TEST],
  ];
}
