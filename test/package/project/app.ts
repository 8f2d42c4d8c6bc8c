import { Transform, Type } from 'class-transformer';
import { IsEnum, IsInt, IsOptional, IsString, Min } from 'class-validator';
import {
  Action,
  Agent,
  AgentOf,
  AgentRef,
  Edge,
  FINISH,
  Goal,
  Heddle,
  Inject,
  Injectable,
  InjectAgent,
  LLMDescription,
  Module,
  Node,
  nodes,
  On,
  onText,
  onToolCalls,
  RunContext,
  Tool,
  type EventOf,
} from 'heddle';
import { mockModel } from 'heddle/testing';

enum Method {
  Card = 'card',
  Credit = 'credit',
}

class Line {
  @IsString() @Transform(({ value }) => value.toUpperCase()) sku!: string;
  @IsInt() @Min(1) cents!: number;
}

class Refund {
  @LLMDescription('Order number') @IsString() orderId!: string;
  @Type(() => Line) @IsOptional() lines?: Line[];
  @IsEnum(Method) method: Method = Method.Card;
}

@Injectable()
class Database {
  status = 'shipped';
}

@Injectable()
class Audit {
  readonly calls: string[] = [];

  @On('toolCallCompleted')
  note(event: EventOf<'toolCallCompleted'>) {
    this.calls.push(event.toolName);
  }
}

class Service {
  @Inject('REGION') protected region!: string;
}

@Injectable()
class Orders extends Service {
  @Inject() private readonly audit!: Audit;

  constructor(private readonly db: Database) {
    super();
  }

  @Tool()
  @LLMDescription('Look up an order')
  async find(@LLMDescription('Order number') id: string, ctx: RunContext, limit = 10) {
    return `${id} ${this.db.status} in ${this.region} for ${ctx.user}, ${limit} ${this.audit instanceof Audit}`;
  }

  @Tool()
  refund(request: Refund) {
    return request.lines?.map((line) => `${line instanceof Line} ${line.sku} ${line.cents} ${request.method}`).join();
  }
}

@Agent({ tools: [Orders] })
class Support {
  @Node({ start: true })
  @Edge('runTools', onToolCalls())
  ask(question: string, ctx: RunContext) {
    return ctx.requestLLM(question);
  }

  @Node()
  @Edge('answer')
  runTools = nodes.executeTools();

  @Node()
  @Edge(FINISH, onText())
  answer = nodes.sendToolResults();
}

class Kitchen {
  water = false;
  coffee = false;
  note?: string = undefined;
  constructor(readonly cups: number) {}
}

@Agent({ state: Kitchen })
class Barista extends AgentOf<number, string> {
  @InjectAgent(Support) support!: AgentRef;

  @Action({ belief: { water: true } })
  boil(_kitchen: Kitchen) {}

  @Action({ precondition: { water: true, note: undefined }, belief: { coffee: true } })
  async brew(_kitchen: Kitchen) {
    return { coffee: true, note: this.support.id };
  }

  @Goal({ condition: { coffee: true } })
  serve(kitchen: Kitchen) {
    return `${kitchen.cups} cups for ${kitchen.note}`;
  }
}

@Module({ providers: [Database, Audit, Orders, { provide: 'REGION', useValue: 'EU' }], agents: [Support, Barista] })
class AppModule {}

export async function report() {
  const toolCalls = [
    { name: 'find', args: { id: '7' } },
    { name: 'refund', args: { orderId: '7', lines: [{ sku: 'a', cents: 5 }] } },
    { name: 'refund', args: { orderId: '7', lines: [{ sku: 'a', cents: 0 }] } },
  ];
  const model = mockModel(({ lastText }) => (lastText === 'Go' ? { toolCalls } : lastText));
  const app = await Heddle.create(AppModule, { model });
  const results = await app.agent(Support).run('Go', { user: 'ada' });
  const coffee = await app.agent(Barista).run(2);
  await app.close();
  const tools = Object.fromEntries(model.requests[0].tools.map(({ name, parameters }) => [name, parameters]));
  return { tools, results: results.split('\n'), coffee, calls: app.get(Audit).calls };
}
