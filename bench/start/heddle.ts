import { Agent, Heddle, LLMDescription, Module, openaiCompatible, Tool } from 'heddle';

@Agent({ systemPrompt: 'You help.' })
class Support {
  @Tool()
  @LLMDescription('Find an order')
  find(id: string) {
    return id;
  }
}

@Module({ agents: [Support] })
class AppModule {}

async function main() {
  const model = openaiCompatible('bench', { baseUrl: process.argv[2], apiKey: 'bench' });
  const app = await Heddle.create(AppModule, { model });
  process.stdout.write(await app.agent(Support).run('0 of 0'), () => process.exit());
}

void main();
