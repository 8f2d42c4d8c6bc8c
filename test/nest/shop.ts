import { Body, Controller, Inject, Injectable, Module, Optional, Post } from '@nestjs/common';
import { Agent, AgentRef, InjectAgent, On, Tool } from 'heddle';
import { HeddleModule } from 'heddle/nest';

@Injectable()
export class Database {
  log = [];
  status = () => 'shipped';
  onModuleInit = () => this.log.push('up');
  onModuleDestroy = () => this.log.push('down');
}

@Injectable()
export class Orders {
  constructor(private readonly db: Database) {}

  @Tool()
  find(id: string) {
    return `${id} is ${this.db.status()}`;
  }
}

@Injectable()
export class Audit {
  calls = [];

  @On('toolCallStarting')
  note(event) {
    this.calls.push(event.toolName);
  }
}

/** It exports nothing. */
@Module({ providers: [Database, Orders, Audit, { provide: 'SHOP', useValue: 'Reeds' }] })
export class OrdersModule {}

@Agent({ tools: [Orders] })
export class Support {
  @Inject('SHOP') readonly sign: string;

  constructor(
    readonly db: Database,
    @Inject('SHOP') readonly shop: string,
    @Optional() @Inject('ABSENT') readonly absent = 'default',
  ) {}
}

// Made before the classes below say what they inject, as in a CoreModule of its own file.
export const heddle = HeddleModule.forRoot({ agents: [Support], model: 'openai/gpt-5.5' });

@Injectable()
export class Desk {
  @InjectAgent(Support) readonly support: AgentRef;
}

@Controller('ask')
export class AskController {
  constructor(@InjectAgent(Support) private readonly support: AgentRef) {}

  @Post()
  ask(@Body('question') question: string) {
    return this.support.run(question);
  }
}

@Module({ imports: [OrdersModule, heddle], providers: [Desk], controllers: [AskController] })
export class ShopModule {}
