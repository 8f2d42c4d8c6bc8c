import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, Heddle, Module, RunContext, Strategy } from 'heddle';

@Agent()
class Job {
  @Strategy()
  async go(input: string, ctx: RunContext) {
    const first = ctx.step('first', () => sleep(50));
    const second = ctx.parallel([() => sleep(50)]);
    if (input === 'leave') return input;
    await first;
    await second;
    return input;
  }
}

@Module({ agents: [Job] })
class AppModule {}

async function main() {
  const app = await Heddle.create(AppModule);
  console.log((await (await app.agent(Job).start('leave')).outcome()).status);
  const run = await app.agent(Job).start('stay');
  await sleep(5);
  await run.cancel();
  console.log((await run.outcome()).status);
}
void main();
