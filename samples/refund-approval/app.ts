import { IsInt, IsString, Min } from 'class-validator';
import { Agent, Inject, Injectable, LLMDescription, Module, Tool } from 'heddle';
import { appendFileSync } from 'node:fs';

export const LEDGER = Symbol('the path of the ledger');

export class Refund {
  @LLMDescription('Order number') @IsString() orderId!: string;
  @IsInt() @Min(1) cents!: number;
}

/** Stands in for a payment provider, with a line in a file for each payment. */
@Injectable()
export class Payments {
  constructor(@Inject(LEDGER) private readonly ledger: string) {}

  @Tool({ approval: ({ cents }) => cents > 1000, undo: 'chargeBack' })
  @LLMDescription('Refund an order')
  refund({ orderId, cents }: Refund) {
    appendFileSync(this.ledger, `order ${orderId}: -${cents}\n`);
    return `Refunded ${cents} cents.`;
  }

  chargeBack({ orderId, cents }: Refund) {
    appendFileSync(this.ledger, `order ${orderId}: +${cents}\n`);
  }
}

@Agent({ systemPrompt: 'You refund damaged goods in full.', tools: [Payments] })
export class Refunds {}

@Module({ agents: [Refunds] })
export class AppModule {
  static forLedger(path: string) {
    return { module: AppModule, providers: [Payments, { provide: LEDGER, useValue: path }] };
  }
}
