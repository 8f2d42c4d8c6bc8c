import assert from 'node:assert/strict';
import { plainToInstance, Type } from 'class-transformer';
import {
  IsArray,
  IsIn,
  IsInt,
  IsOptional,
  IsString,
  MaxLength,
  Min,
  ValidateNested,
  validateSync,
} from 'class-validator';
import { Agent, AgentOf, Strategy } from 'heddle';
import { createApp, type Params, range } from './setup';

class Line {
  @IsString() @MaxLength(20) sku!: string;
  @IsInt() @Min(1) quantity!: number;
  @IsIn(['box', 'pallet']) unit!: string;
  @IsOptional() @IsString() note?: string;
}

class Order {
  @IsString() customer!: string;
  @IsArray() @ValidateNested({ each: true }) @Type(() => Line) lines!: Line[];
}

@Agent({ input: Order })
class Intake extends AgentOf<Order, boolean> {
  @Strategy()
  accept(order: Order) {
    return order.lines.at(-1) instanceof Line;
  }
}

function orderOf(lines: number): Order {
  return { customer: 'Ada', lines: range(lines).map((index) => ({ sku: `sku-${index}`, quantity: 2, unit: 'box' })) };
}

/** A whole run, so the order is also written to the store and read back. */
export async function validate({ size }: Params) {
  const intake = (await createApp({ agents: [Intake] })).agent(Intake);
  const order = orderOf(size);
  await assert.rejects(intake.run({ ...order, lines: [{ ...order.lines[0], quantity: 0 }] }));
  return { run: async () => assert.ok(await intake.run(order)) };
}

export function classValidator({ size }: Params) {
  const order = orderOf(size);
  return { run: () => assert.deepEqual(validateSync(plainToInstance(Order, order)), []) };
}
