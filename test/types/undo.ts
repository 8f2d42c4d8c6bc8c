import { Tool, tool, type UndoContext } from 'heddle';

class Trip {
  city!: string;
}

interface Booking {
  readonly id: number;
}

export class Travel {
  @Tool({ undo: 'cancel' })
  async book(trip: Trip): Promise<Booking> {
    return { id: trip.city.length };
  }

  @Tool({ undo: 'release', approval: true })
  hold(city: string, nights: number) {
    return city.repeat(nights);
  }

  // @ts-expect-error no such method
  @Tool({ undo: 'cancle' })
  misspelt(_trip: Trip) {}

  // @ts-expect-error cancel takes a Booking, not a string
  @Tool({ undo: 'cancel' })
  otherResult(trip: Trip) {
    return trip.city;
  }

  // @ts-expect-error a tool is not its own undo
  @Tool({ undo: 'itself' })
  itself() {}

  cancel(_trip: Trip, _booking: Booking, _ctx: UndoContext) {}

  release(_args: { city: string }) {}
}

tool({ name: 'book', execute: async () => ({ id: 1 }), undo: (_args, booking) => booking.id.toFixed() });
