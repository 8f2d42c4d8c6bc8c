import { mockModel, pathOf, Test } from 'heddle/testing';
import { AppModule, Editor } from '../../samples/research/app';
import { Handbook } from '../../samples/research/handbook';
import { script } from '../../samples/research/script';

test('the editor researches, plans, executes and verifies, each with its own tools', async () => {
  const model = mockModel(script);
  const app = await Test.createTestingModule({ imports: [AppModule] })
    .overrideModel(model)
    .compile();
  expect(await app.agent(Editor).run('Add a page on refunds.')).toMatch(/30 days/);
  expect(app.get(Handbook).pages.get('Refunds')).toBe('We give refunds within 30 days.');
  expect(pathOf(app.events).join(' ')).toBe(
    'research research/ask research/search research/read plan execute verify execute verify',
  );
  expect(model.requests.map(({ tools }) => tools.map(({ name }) => name).join()).join(' ')).toBe(
    'search search  write write read read write write read read',
  );
  expect(model.requests[2].messages.map(({ role }) => role)).toEqual(['system', 'user']);
});
