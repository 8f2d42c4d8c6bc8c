import { Controller, type DynamicModule, Get, type INestApplication, Module, Param } from '@nestjs/common';
import { Agent, AgentRef, HeddleApp, InjectAgent, type Model } from 'heddle';
import { httpHandler, nodeListener } from 'heddle/http';
import { HeddleModule } from 'heddle/nest';
import { OrdersModule, OrdersService } from './orders';

@Agent({ systemPrompt: "You assist a music shop's staff. Look an order up before you act.", tools: [OrdersService] })
export class Support {}

@Controller('summaries')
export class SummariesController {
  constructor(@InjectAgent(Support) private readonly support: AgentRef) {}

  @Get(':id')
  summarise(@Param('id') id: string) {
    return this.support.run(`Summarise order ${id} in one sentence.`);
  }
}

@Module({ imports: [OrdersModule], controllers: [SummariesController] })
export class AppModule {
  static with(model: Model | string): DynamicModule {
    return { module: AppModule, imports: [HeddleModule.forRoot({ agents: [Support], model })] };
  }
}

/** Serves the agent under /ai to the staff, whose names are looked up by their bearer tokens. */
export function serveAgents(nest: INestApplication, staff: ReadonlyMap<string, string>) {
  const handler = httpHandler(nest.get(HeddleApp), {
    agents: [Support],
    authenticate: (request) => staff.get(request.headers.get('authorization')?.replace('Bearer ', '') ?? ''),
  });
  nest.use('/ai', nodeListener(handler));
}
