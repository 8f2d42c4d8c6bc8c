import { Injectable } from 'heddle';

export interface Order {
  readonly id: string;
  readonly item: string;
  readonly status: 'packing' | 'shipped' | 'delivered';
  readonly cents: number;
  refundedCents: number;
}

@Injectable()
export class Database {
  private readonly orders: Order[] = [
    { id: '7', item: 'Ukulele', status: 'delivered', cents: 4900, refundedCents: 0 },
    { id: '8', item: 'Metronome', status: 'shipped', cents: 1500, refundedCents: 0 },
  ];

  order(id: string): Order {
    const order = this.orders.find((candidate) => candidate.id === id);
    if (!order) throw new Error(`There is no order ${id}.`);
    return order;
  }
}
