import { budget, compression, fallback, Heddle, Module, reAct } from 'heddle';
import { A2aAgent } from 'heddle/a2a';
import { httpHandler } from 'heddle/http';
import { McpTools } from 'heddle/mcp';

@Module({})
class AppModule {}

const withCode = (code) => expect.objectContaining({ code });

test('an unknown token and an unknown model have different codes', async () => {
  const app = await Heddle.create(AppModule);
  expect(() => app.get('nothing')).toThrow(withCode('UNKNOWN_PROVIDER'));
  expect(() => fallback('nobody/model')).toThrow(withCode('UNKNOWN_MODEL'));
  await app.close();
});

test('an option that cannot be used has one code, whoever is given it', async () => {
  const app = await Heddle.create(AppModule);
  const mistakes = [
    () => budget({ tokens: -1 }),
    () => fallback(),
    () => reAct({ reasoningInterval: 0 }),
    () => compression.window(-1),
    () => httpHandler(app, { agents: [], authenticate: () => 'ada', limits: { runs: 0 } }),
    () => new McpTools({ url: 'not a URL' }),
    () => new A2aAgent({ url: 'not a URL' }),
  ];
  for (const mistake of mistakes) expect(mistake).toThrow(withCode('INVALID_OPTION'));
  await app.close();
});
