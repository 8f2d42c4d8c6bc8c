import { mockModel, Test } from 'heddle/testing';
import { AppModule, Librarian } from '../../samples/document-qa/app';
import { calling } from '../support/boot';

test.each([
  ['Can I return yarn?', 'returns'],
  ['How do I wash wool?', 'care'],
  ['When do orders ship?', 'shipping'],
])('"%s" is answered from the page %s', async (query, page) => {
  const model = mockModel(({ lastText }) =>
    lastText === query ? calling('search', { query }) : JSON.parse(lastText)[0].page,
  );
  const app = await Test.createTestingModule({ imports: [AppModule] })
    .overrideModel(model)
    .compile();
  expect(await app.agent(Librarian).run(query)).toBe(page);
});
