import { appendFileSync } from 'node:fs';
import { Action, Agent, Goal, Heddle, Module } from 'heddle';
import { sqliteStore } from 'heddle/sqlite';

/** Every effect, and each time that a search weighs an action, is a line in this file. */
export const courier = { log: '', dieIn: '' };

function effect(name: string) {
  appendFileSync(courier.log, `${name}\n`);
  if (name === courier.dieIn) process.kill(process.pid, 'SIGKILL');
}

class Parcel {
  packed = false;
  paid = false;
  sent = false;
  weights = new Map<string, number>();
  readonly born = process.pid;
}

@Agent({ state: Parcel })
export class Courier {
  @Action({ belief: { packed: true }, cost: () => (effect('search'), 1) })
  pack(parcel: Parcel) {
    effect('pack');
    parcel.weights.set('box', 2);
  }

  @Action({ precondition: { packed: true }, belief: { paid: true } })
  voucher() {
    effect('voucher');
    throw new Error('Expired');
  }

  @Action({ precondition: { packed: true }, belief: { paid: true }, cost: 2 })
  card() {
    effect('card');
  }

  @Action({ precondition: { packed: true }, belief: { paid: true }, cost: 3 })
  cash() {
    effect('cash');
  }

  @Action({ precondition: { paid: true }, belief: { sent: true }, idempotent: true })
  send() {
    effect('send');
  }

  @Goal({ condition: { sent: true } })
  done({ weights, born }: Parcel) {
    return `${weights.get('box')} kg from ${born}`;
  }
}

@Module({ agents: [Courier] })
class AppModule {}

export const open = (path: string) => Heddle.create(AppModule, { store: sqliteStore(path) });

if (require.main === module) {
  [courier.log, courier.dieIn] = process.argv.slice(3);
  void open(process.argv[2]).then((app) => app.agent(Courier).run(''));
}
