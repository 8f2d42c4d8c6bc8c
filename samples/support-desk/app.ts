import { IsInt, IsOptional, IsString, Min } from 'class-validator';
import { Agent, Injectable, LLMDescription, Module, Tool } from 'heddle';
import { Database } from './database';

export class Refund {
  @LLMDescription('Order number') @IsString() orderId!: string;
  @IsInt() @Min(1) cents!: number;
  @IsOptional() @IsString() reason?: string;
}

@Injectable()
export class Orders {
  constructor(private readonly db: Database) {}

  @Tool({ idempotent: true })
  @LLMDescription('Look up an order')
  find(@LLMDescription('Order number') id: string) {
    return this.db.order(id);
  }

  @Tool({ approval: true })
  @LLMDescription('Refund an order, in whole or in part')
  refund({ orderId, cents }: Refund) {
    const order = this.db.order(orderId);
    const left = order.cents - order.refundedCents;
    if (cents > left) throw new Error(`Only ${left} cents are left to refund.`);
    order.refundedCents += cents;
    return `Refunded ${cents} cents.`;
  }
}

@Agent({
  systemPrompt: "You help a music shop's customers. Look an order up first, and refund damaged goods in full.",
  tools: [Orders],
  maxIterations: 10,
})
export class Support {}

@Module({ providers: [Database, Orders], agents: [Support] })
export class AppModule {}
