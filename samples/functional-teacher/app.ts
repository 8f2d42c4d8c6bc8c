import { Agent, Module, RunContext, Strategy } from 'heddle';
import { Pets, PetsModule } from '../music-teacher/pets';

@Agent({ systemPrompt: 'You are a music teacher who picks songs to suit each student.', tools: [Pets] })
export class FunctionalTeacher {
  // It does nothing but call ctx, so it can safely start again after a crash.
  @Strategy({ idempotent: true })
  async teach(question: string, ctx: RunContext) {
    const reply = await ctx.requestLLM(question);
    if (reply.toolCalls.length === 0) return reply.text;
    const results = await ctx.executeTools(reply.toolCalls);
    return (await ctx.sendToolResults(results, { toolChoice: 'none' })).text;
  }
}

@Module({ imports: [PetsModule], agents: [FunctionalTeacher] })
export class AppModule {}
