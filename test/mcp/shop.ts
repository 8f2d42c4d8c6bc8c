import { IsInt, IsString, Min } from 'class-validator';
import { Agent, image, Injectable, LLMDescription, RunContext, Tool } from 'heddle';
import { McpToolError } from 'heddle/mcp';
import { z } from 'zod';

class Refund {
  @IsString() id: string;
  @IsInt() @Min(1) cents: number;
}

@Injectable()
export class Shop {
  log = [];

  @Tool()
  whoami(ctx: RunContext) {
    console.log('Noise on stdout');
    return `${ctx.user} ${ctx.secrets.token}`;
  }

  @Tool({ approval: ({ cents }) => cents > 100 })
  @LLMDescription('Refund an order')
  refund({ cents }: Refund) {
    this.log.push(cents);
    return `Refunded ${cents}`;
  }

  @Tool({ idempotent: true })
  async order(ctx: RunContext) {
    const colour = await ctx.ask('Colour?');
    const { size } = await ctx.ask('Size?', z.object({ size: z.number() }));
    return [colour, size, await ctx.ask('Extras?', z.array(z.string()))];
  }

  @Tool()
  fail(openly: boolean) {
    throw openly ? new McpToolError('No such order') : new Error('db-7.internal refused');
  }

  @Tool()
  photo(ctx: RunContext) {
    ctx.emit('progress', { progress: 1, total: 2 });
    ctx.emit('audit', { progress: 9 });
    return ['A loom', image({ data: 'AAAA', mediaType: 'image/png' })];
  }

  @Tool()
  hang(ctx: RunContext) {
    this.log.push('hanging');
    return new Promise(() => ctx.signal.addEventListener('abort', () => this.log.push('aborted')));
  }

  @Tool({ timeoutMs: 10 })
  slow() {
    return new Promise(() => {});
  }
}

@Injectable()
export class Vault {
  @Tool()
  open() {
    return 'Gold';
  }
}

@Agent({ tools: [Shop] })
@LLMDescription('Helps customers')
export class Support {}

@Agent({ input: Refund, output: Refund })
export class Halver {}

export const shopModule = { providers: [Shop, Vault], agents: [Support, Halver] };
