import { Agent, Edge, FINISH, Module, Node, nodes, onText, onToolCalls } from 'heddle';
import { Pets, PetsModule } from '../music-teacher/pets';

/** The basic agent's loop, as a graph: a place to start when it needs one more step. */
@Agent({ systemPrompt: 'You are a music teacher who picks songs to suit each student.', tools: [Pets] })
export class GraphBasic {
  @Node({ start: true })
  @Edge('runTools', onToolCalls())
  @Edge(FINISH, onText())
  ask = nodes.requestLLM();

  @Node()
  @Edge('sendResults')
  runTools = nodes.executeTools();

  @Node()
  @Edge('runTools', onToolCalls())
  @Edge(FINISH, onText())
  sendResults = nodes.sendToolResults();
}

@Module({ imports: [PetsModule], agents: [GraphBasic] })
export class AppModule {}
