import { mockModel, pathOf, Test } from 'heddle/testing';
import { AppModule, GraphTeacher } from '../../samples/graph-teacher/app';
import { calling } from '../support/boot';

jest.spyOn(console, 'log').mockImplementation(() => {});

test('the graph teacher must call a tool, runs it, and answers without tools', async () => {
  const model = mockModel([calling('likeDog', { name: 'Bob' }), 'Hound Dog']);
  const app = await Test.createTestingModule({ imports: [AppModule] })
    .overrideModel(model)
    .compile();
  expect(await app.agent(GraphTeacher).run('A song for Bob?')).toBe('Hound Dog');
  expect(pathOf(app.events)).toEqual(['ask', 'runTools', 'answer']);
  expect(model.requests.map(({ toolChoice, lastText }) => [toolChoice, lastText])).toEqual([
    ['required', 'A song for Bob?'],
    ['none', 'true'],
  ]);
});
