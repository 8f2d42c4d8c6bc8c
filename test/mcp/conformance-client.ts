import { Agent, Heddle, Module } from 'heddle';
import { McpTools } from 'heddle/mcp';
import { mockModel } from 'heddle/testing';

@Agent({ tools: [McpTools] })
class Caller {}

// The conformance runner passes its server's URL.
@Module({ providers: [{ provide: McpTools, useValue: new McpTools({ url: process.argv.at(-1) }) }], agents: [Caller] })
class AppModule {}

async function main() {
  const model = mockModel(({ messages, tools }) =>
    messages.length === 1 && tools.length > 0 ? { toolCalls: [{ name: tools[0].name, args: { a: 2, b: 3 } }] } : 'Done',
  );
  await using app = await Heddle.create(AppModule, { model });
  await app.agent(Caller).run('Call the first tool');
}
main();
