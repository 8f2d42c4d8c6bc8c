import { Agent, InjectAgent, Injectable, Module, Strategy, type AgentRef } from 'heddle';
import { boot } from './boot';

it('injects a handle that runs an exported agent, even into a service that the agent depends on', async () => {
  @Injectable()
  class Desk {
    readonly greeting = 'Hello';
    constructor(@InjectAgent(() => Greeter) readonly greeter: AgentRef) {}
  }

  @Agent({})
  class Greeter {
    constructor(private readonly desk: Desk) {}

    @Strategy()
    greet(name: string) {
      return `${this.desk.greeting}, ${name}`;
    }
  }

  @Module({ providers: [Desk], agents: [Greeter], exports: [Greeter] })
  class GreetingModule {}

  @Module({ imports: [GreetingModule] })
  class AppModule {
    @InjectAgent(Greeter) greeter: AgentRef;
  }

  const app = await boot(AppModule);
  expect(await app.get(Desk).greeter.run('desk')).toBe('Hello, desk');
  expect(await app.get(AppModule).greeter.run('root')).toBe('Hello, root');
});
