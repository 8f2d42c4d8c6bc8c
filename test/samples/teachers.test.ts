import { mockModel, Test } from 'heddle/testing';
import * as functional from '../../samples/functional-teacher/app';
import * as minimal from '../../samples/minimal/app';
import * as basic from '../../samples/music-teacher/app';
import { calling } from '../support/boot';

const compile = (module, model) =>
  Test.createTestingModule({ imports: [module] })
    .overrideModel(model)
    .compile();
const log = jest.spyOn(console, 'log').mockImplementation(() => {});
beforeEach(() => log.mockClear());

test('the minimal agent sends its system prompt and the question', async () => {
  const model = mockModel(['Hello']);
  expect(await (await compile(minimal.AppModule, model)).agent(minimal.Assistant).run('Hi')).toBe('Hello');
  expect(model.requests[0].messages.map((message) => message.role)).toEqual(['system', 'user']);
});

describe.each([
  ['basic', basic.AppModule, basic.MusicTeacher],
  ['functional', functional.AppModule, functional.FunctionalTeacher],
])('the %s music teacher', (_kind, module, teacher) => {
  test.each([
    ['Bob', 'Does Bob like dogs?', 'true'],
    ['小明', '小明喜欢狗吗？', 'true'],
    ['Ada', 'Does Ada like dogs?', 'false'],
  ])('looks up %s and logs the call', async (name, question, answer) => {
    const model = mockModel(({ lastText }) =>
      lastText === question ? calling('likeDog', { name }) : `It is ${lastText}`,
    );
    expect(await (await compile(module, model)).agent(teacher).run(question)).toBe(`It is ${answer}`);
    expect(log.mock.calls).toEqual([[`Calling likeDog with {"name":"${name}"}`]]);
  });
});
