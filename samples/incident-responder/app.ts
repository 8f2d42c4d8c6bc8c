import { IsBoolean, IsString } from 'class-validator';
import { Action, Agent, Goal, Injectable, LLMDescription, Module, RunContext } from 'heddle';
import { Cluster, Pager } from './cluster';

export class Incident {
  cause = '';
  diagnosed = false;
  badRelease = false;
  rollBackApproved = false;
  healthy = false;
  paged = false;

  constructor(readonly service: string) {}
}

export class Diagnosis {
  @LLMDescription('The likely cause, in one sentence') @IsString() cause!: string;
  @LLMDescription('Whether the latest release is to blame') @IsBoolean() badRelease!: boolean;
}

/** Each remedy is believed to work, and then reports what really happened. */
@Injectable()
export class Remedies {
  constructor(private readonly cluster: Cluster) {}

  @Action({ precondition: { diagnosed: true }, belief: { healthy: true }, cost: 2 })
  async restart({ service }: Incident) {
    await this.cluster.restart(service);
    return { healthy: await this.cluster.isHealthy(service) };
  }

  @Action({ precondition: { badRelease: true }, belief: { rollBackApproved: true }, idempotent: true })
  async askToRollBack({ service, cause }: Incident, ctx: RunContext) {
    return { rollBackApproved: await ctx.ask(`${cause} Roll ${service} back?`, Boolean) };
  }

  @Action({ precondition: { rollBackApproved: true }, belief: { healthy: true }, cost: 5 })
  async rollBack({ service }: Incident) {
    await this.cluster.rollBack(service);
    return { healthy: await this.cluster.isHealthy(service) };
  }
}

@Agent({ state: Incident, actions: [Remedies], systemPrompt: 'You diagnose production incidents from their logs.' })
export class Responder {
  constructor(
    private readonly cluster: Cluster,
    private readonly pager: Pager,
  ) {}

  @Action({ belief: { diagnosed: true }, idempotent: true })
  async diagnose({ service }: Incident, ctx: RunContext) {
    const logs = await ctx.step('logs', () => this.cluster.logs(service), { idempotent: true });
    const { cause, badRelease } = await ctx.requestStructured(logs, Diagnosis);
    return { diagnosed: true, cause, badRelease };
  }

  @Action({ belief: { paged: true } })
  async page({ service, cause }: Incident) {
    await this.pager.page(`${service} is down. ${cause}`);
  }

  @Goal({ condition: { healthy: true }, value: 100 })
  resolved({ service, cause }: Incident) {
    return `${service} is healthy again. ${cause}`;
  }

  @Goal({ condition: { paged: true }, value: 10 })
  escalated({ service }: Incident) {
    return `${service} is still down, and the on-call engineer has been paged.`;
  }
}

@Module({ providers: [Cluster, Pager, Remedies], agents: [Responder] })
export class AppModule {}
