import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Agent, Injectable, LLMDescription, Module, RunContext, SecretsResolver, Strategy, textOf, Tool } from 'heddle';
import { mockModel } from 'heddle/testing';

/** What the tools did, in a folder that all of a test's processes share. */
export class Ledger {
  constructor(readonly folder: string) {}

  note(what: string): string {
    appendFileSync(join(this.folder, 'ledger'), `${process.pid} ${what}\n`);
    return what;
  }

  read(): { pid: number; what: string }[] {
    const file = join(this.folder, 'ledger');
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    return lines.map((line) => ({ pid: parseInt(line), what: line.slice(line.indexOf(' ') + 1) }));
  }

  effects(): string[] {
    return this.read().map(({ what }) => what);
  }

  openGate(): void {
    writeFileSync(join(this.folder, 'gate'), '');
  }

  get gateIsOpen(): boolean {
    return existsSync(join(this.folder, 'gate'));
  }
}

@Injectable()
class Till {
  constructor(private readonly ledger: Ledger) {}

  @Tool()
  @LLMDescription('Take a payment')
  pay() {
    return this.ledger.note('paid');
  }

  @Tool({ approval: true })
  @LLMDescription('Refund a payment')
  refund() {
    return this.ledger.note('refunded');
  }

  @Tool()
  @LLMDescription('Wait for the gate')
  async hold() {
    this.ledger.note('holding');
    while (!this.ledger.gateIsOpen) await setTimeout(10);
    return 'held';
  }

  @Tool()
  @LLMDescription('Wait for the gate without letting the event loop turn')
  block() {
    this.ledger.note('blocking');
    while (!this.ledger.gateIsOpen) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    return 'blocked';
  }

  @Tool({ idempotent: true })
  @LLMDescription('Take the process down')
  crash() {
    this.ledger.note('crashing');
    process.kill(process.pid, 'SIGKILL');
  }

  @Tool()
  @LLMDescription('Use the token')
  token(ctx: RunContext) {
    return this.ledger.note(`token of ${ctx.secrets.token?.length ?? 0}`);
  }

  @Tool()
  @LLMDescription('Give a kilobyte')
  kilobyte() {
    return 'k'.repeat(1000);
  }
}

/** Calls the tools that its input names, in turn, and answers with their results. */
@Agent({ tools: [Till], maxIterations: 100_000 })
export class Clerk {}

/** Asks a question that expires. */
@Agent()
export class Impatient {
  @Strategy({ idempotent: true })
  ask(timeoutMs: string, ctx: RunContext) {
    return ctx.ask('Still there?', String, { timeoutMs: Number(timeoutMs) }).catch(() => 'expired');
  }
}

@Module({})
class Shop {}

export function shop(ledger: Ledger, resolver?: SecretsResolver) {
  const providers = [{ provide: Ledger, useValue: ledger }, Till];
  const secrets = resolver ? [{ provide: SecretsResolver, useValue: resolver }] : [];
  return { module: Shop, providers: [...providers, ...secrets], agents: [Clerk, Impatient] };
}

export function clerkModel() {
  return mockModel(
    ({ messages }) => {
      const start = messages.findLastIndex(({ role }) => role === 'user');
      const results = messages.slice(start).filter(({ role }) => role === 'tool');
      const name = textOf(messages[start]).split(' ')[results.length];
      return name ? { toolCalls: [{ name }] } : results.map(textOf).join(', ');
    },
    { record: false },
  );
}
