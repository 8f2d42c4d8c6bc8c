import { Agent, Edge, FINISH, Module, Node, nodes, onText, onToolCalls, RunContext } from 'heddle';
import { Pets, PetsModule } from '../music-teacher/pets';

/** Must call a tool, runs it, and answers without tools. */
@Agent({ systemPrompt: 'You are a music teacher who picks songs to suit each student.', tools: [Pets] })
export class GraphTeacher {
  @Node({ start: true })
  @Edge('runTools', onToolCalls())
  ask(question: string, ctx: RunContext) {
    return ctx.requestLLM(question, { toolChoice: 'required' });
  }

  @Node()
  @Edge('answer')
  runTools = nodes.executeTools();

  @Node()
  @Edge(FINISH, onText())
  answer = nodes.sendToolResults({ toolChoice: 'none' });
}

@Module({ imports: [PetsModule], agents: [GraphTeacher] })
export class AppModule {}
