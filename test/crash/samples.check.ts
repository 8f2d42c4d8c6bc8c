import { crashTest, mockModel, Test } from 'heddle/testing';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { AppModule, Librarian, Library } from '../../samples/mcp/app';
import { calling } from '../support/boot';

// The samples that need other processes. The rest are in test/durability.

test('mcp survives a crash at each journal entry', async () => {
  let library;
  try {
    const report = await crashTest(async () => {
      await library?.onModuleDestroy();
      // The server outlives the crash, so both apps get its tools without the hook that would close it.
      library = new Library();
      const tools = await library.listTools();
      const borrow = jest.spyOn(
        tools.find(({ spec }) => spec.name === 'borrow'),
        'execute',
      );
      const model = mockModel([calling('search', { word: 'weaving' }), calling('borrow', { id: 'b1' }), 'Borrowed']);
      const create = (options) =>
        Test.createTestingModule({ imports: [AppModule] }, options)
          .overrideProvider(Library)
          .useValue({ listTools: () => tools })
          .overrideModel(model)
          .compile();
      const effects = () => borrow.mock.calls.length;
      return { create, agent: Librarian, input: 'Borrow', answer: () => ({ approved: true }), effects };
    });
    expect(report.output).toBe('Borrowed');
    expect(report.interrupted).toBeGreaterThan(0);
  } finally {
    await library?.onModuleDestroy();
  }
}, 300_000);

test('nest-app survives a crash at each journal entry', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [
    '-r',
    './scripts/register.cjs',
    'test/crash/nest-sample.ts',
  ]);
  expect(JSON.parse(stdout)).toMatchObject({ output: 'Refunded', interrupted: 2 });
});
