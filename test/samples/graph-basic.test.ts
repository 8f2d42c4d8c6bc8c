import { mockModel, Test } from 'heddle/testing';
import * as graph from '../../samples/graph-basic/app';
import * as basic from '../../samples/music-teacher/app';
import { calling } from '../support/boot';

jest.spyOn(console, 'log').mockImplementation(() => {});

async function play(module, agent, script) {
  const model = mockModel(script);
  const app = await Test.createTestingModule({ imports: [module] })
    .overrideModel(model)
    .compile();
  const output = await app.agent(agent).run('Songs?');
  return {
    output,
    sent: model.requests.map(({ messages }) => messages.slice(1).map(({ role, parts }) => ({ role, parts }))),
  };
}

test.each([
  ['text alone', ['Hello']],
  [
    'text beside a call',
    [calling('likeDog', { name: 'Bob' }), { text: 'And Ada.', ...calling('likeDog', { name: 'Ada' }) }, 'Done'],
  ],
  ['an unknown tool', [calling('likeCat'), 'Sorry']],
])('given %s, the graph sends and answers what the basic agent does', async (_case, script) => {
  expect(await play(graph.AppModule, graph.GraphBasic, script)).toEqual(
    await play(basic.AppModule, basic.MusicTeacher, script),
  );
});
