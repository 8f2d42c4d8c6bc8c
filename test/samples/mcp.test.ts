import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { mockModel, Test } from 'heddle/testing';
import { AppModule, Librarian } from '../../samples/mcp/app';

test('the librarian searches the catalog of a server in another process', async () => {
  const model = mockModel([{ toolCalls: [{ name: 'search', args: { word: 'looms' } }] }, 'It is out.']);
  await using app = await Test.createTestingModule({ imports: [AppModule] })
    .overrideModel(model)
    .compile();
  expect(await app.agent(Librarian).run('Any book on looms?')).toBe('It is out.');
  expect(JSON.parse(model.requests[1].lastText)).toEqual([{ id: 'b2', title: 'Looms of the World', onShelf: false }]);
});

test('the sample borrows a book after approval, and exits', async () => {
  const args = ['-r', './scripts/register.cjs', 'samples/mcp/main.ts'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: { ...process.env, HEDDLE_MODEL: '' } });
  expect(stdout).toMatch(/-> search[^]*borrow needs approval[^]*<- "The Art of Weaving" is yours[^]*I borrowed/);
});
