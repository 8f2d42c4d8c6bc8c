import { type EventOf, Injectable, LLMDescription, Module, On, Tool } from 'heddle';

@Injectable()
export class Pets {
  private readonly dogLovers = new Set(['Bob', '小明']);

  @Tool()
  @LLMDescription('Tells whether a student likes dogs')
  likeDog(@LLMDescription("The student's name") name: string): boolean {
    return this.dogLovers.has(name);
  }
}

@Injectable()
export class ToolLog {
  @On('toolCallStarting')
  print({ toolName, toolArgs }: EventOf<'toolCallStarting'>) {
    console.log(`Calling ${toolName} with ${JSON.stringify(toolArgs)}`);
  }
}

@Module({ providers: [Pets, ToolLog], exports: [Pets] })
export class PetsModule {}
