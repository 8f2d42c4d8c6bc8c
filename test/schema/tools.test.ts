import { Type } from 'class-transformer';
import { IsInt, IsOptional, IsString } from 'class-validator';
import { Agent, Heddle, Injectable, LLMDescription, Module, RunContext, Tool } from 'heddle';
import { mockModel } from 'heddle/testing';

class Line {
  @IsInt() cents: number;
}

class Refund {
  @Type(() => Line) lines: Line[];
  @IsOptional() @IsString() reason?: string;
}

const received = jest.fn();

@Injectable()
class Orders {
  @Tool()
  @LLMDescription('Refund an order')
  refund(request: Refund) {
    received(request);
  }

  @Tool()
  @LLMDescription('Search orders')
  search(open: boolean, ctx: RunContext, limit = 10) {
    received(open, ctx.runId, limit);
  }
}

function boot(tools, model) {
  @Agent({ tools: [tools] })
  class Support {}
  @Module({ providers: [tools], agents: [Support] })
  class AppModule {}
  return Heddle.create(AppModule, { model }).then((app) => ({ app, agent: app.agent(Support) }));
}

/** Has the model call a tool, and returns what it is told. */
async function call(name, args) {
  received.mockClear();
  const model = mockModel([{ toolCalls: [{ name, args }] }, 'Done.']);
  const { app, agent } = await boot(Orders, model);
  await agent.run('Go');
  await app.close();
  return model.requests[1].lastText;
}

it('a tool gets an instance, without the null that strict mode sends for an optional field', async () => {
  await call('refund', { lines: '[{"cents":5}]', reason: null });
  const lines = [Object.assign(new Line(), { cents: 5 })];
  expect(received.mock.calls[0][0]).toStrictEqual(Object.assign(new Refund(), { lines }));
});

it('a tool gets its positional arguments, its context and its defaults', async () => {
  await call('search', { open: 'false' });
  expect(received).toHaveBeenCalledWith(false, expect.any(String), 10);
});

it('the model is told the path and rule that it broke, and the tool does not run', async () => {
  expect(await call('refund', { lines: [{ cents: 2.5 }] })).toContain('lines[0].cents: must be an integer [isInt]');
  expect(received).not.toHaveBeenCalled();
});

it('a parameter that cannot be seen stops the app from starting', async () => {
  @Injectable()
  class Tags {
    @Tool() @LLMDescription('Tag an order') tag(_tags: string[]) {}
  }
  await expect(boot(Tags, mockModel([]))).rejects.toThrow('Tags.tag: the type of parameter "_tags" is an array');
});
