import { Controller, Get, Injectable, Module, NotFoundException, Param } from '@nestjs/common';
import { IsInt, IsString, Min } from 'class-validator';
import { LLMDescription, Tool } from 'heddle';

// An ordinary Nest module. @Tool and @LLMDescription are all that was added for the agent.

export class RefundDto {
  @IsString() orderId!: string;
  @IsInt() @Min(1) cents!: number;
}

@Injectable()
export class OrdersRepository {
  readonly orders = [{ id: '7', item: 'Ukulele', cents: 4900, refundedCents: 0 }];
}

@Injectable()
export class OrdersService {
  constructor(private readonly repository: OrdersRepository) {}

  @Tool({ idempotent: true })
  @LLMDescription('Look up an order')
  find(id: string) {
    const order = this.repository.orders.find((candidate) => candidate.id === id);
    if (!order) throw new NotFoundException(`There is no order ${id}.`);
    return order;
  }

  @Tool({ approval: true })
  @LLMDescription('Refund an order, in whole or in part')
  refund({ orderId, cents }: RefundDto) {
    const order = this.find(orderId);
    if (cents > order.cents - order.refundedCents) throw new Error('That is more than is left to refund.');
    order.refundedCents += cents;
    return `Refunded ${cents} cents.`;
  }
}

@Controller('orders')
export class OrdersController {
  constructor(private readonly orders: OrdersService) {}

  @Get(':id')
  find(@Param('id') id: string) {
    return this.orders.find(id);
  }
}

@Module({ controllers: [OrdersController], providers: [OrdersRepository, OrdersService] })
export class OrdersModule {}
