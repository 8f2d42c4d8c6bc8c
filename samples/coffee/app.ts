import { Action, Agent, Goal, Injectable, Module } from 'heddle';

@Injectable()
export class Kettle {
  broken = false;

  boil() {
    if (this.broken) throw new Error('The kettle is broken');
  }
}

export class Kitchen {
  hotWater = false;
  grounds = false;
  coffee = false;

  constructor(readonly order: string) {}
}

@Agent({ state: Kitchen })
export class Barista {
  constructor(private readonly kettle: Kettle) {}

  @Action({ belief: { hotWater: true }, cost: 1 })
  boilKettle(_kitchen: Kitchen) {
    this.kettle.boil();
  }

  @Action({ belief: { hotWater: true }, cost: 3 })
  boilPot(_kitchen: Kitchen) {}

  @Action({ belief: { grounds: true } })
  grind(_kitchen: Kitchen) {}

  @Action({ precondition: { hotWater: true, grounds: true }, belief: { coffee: true } })
  brew(_kitchen: Kitchen) {}

  @Goal({ condition: { coffee: true } })
  serve({ order }: Kitchen) {
    return `Your ${order} is ready.`;
  }
}

@Module({ providers: [Kettle], agents: [Barista] })
export class AppModule {}
