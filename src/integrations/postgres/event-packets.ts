/** A notification holds under 8,000 bytes. */
const PART_LENGTH = 7900;

/**
 * A batch of events as payloads of the form `sender left text`, to be sent in one transaction, which delivers them
 * together and in order. The count also keeps Postgres from folding equal payloads into one.
 */
export function toPackets(sender: string, events: readonly string[]): string[] {
  const text = Buffer.from(JSON.stringify(events)).toString('base64');
  const count = Math.ceil(text.length / PART_LENGTH);
  return Array.from({ length: count }, (_, index) => {
    return `${sender} ${count - index - 1} ${text.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH)}`;
  });
}

/** Puts other senders' batches together again. */
export class PacketReader {
  private parts: string[] = [];

  constructor(private readonly self: string) {}

  /** Gives the events with the last packet of a batch. */
  read(packet: string): string[] | undefined {
    const [sender, left, text] = packet.split(' ');
    if (sender === this.self) return undefined;
    this.parts.push(text);
    if (left !== '0') return undefined;
    const json = Buffer.from(this.parts.join(''), 'base64').toString();
    this.reset();
    try {
      const events: unknown = JSON.parse(json);
      return Array.isArray(events) ? events : undefined;
    } catch {
      // Any user of the database can notify any channel.
      return undefined;
    }
  }

  reset(): void {
    this.parts = [];
  }
}
