import { Heddle, Module } from 'heddle';
import { serveMcpStdio } from 'heddle/mcp';
import { Shop } from './shop';

const pool = { timer: setInterval(() => {}, 1000), onModuleDestroy: () => clearInterval(pool.timer) };

@Module({ providers: [Shop, { provide: 'pool', useValue: pool }] })
class AppModule {
  onModuleInit() {
    process.stdout.write('Starting\n');
  }
}

serveMcpStdio(() => Heddle.create(AppModule), { tools: [Shop], user: 'ada' });
