import { Injectable, LLMDescription, Tool } from 'heddle';

const POLICIES = ['Refunds: money back within 30 days.', 'Shipping: free above 50 euros.'];

@Injectable()
export class Policies {
  @Tool()
  @LLMDescription('Finds the company policies that mention a word')
  search(word: string): string[] {
    return POLICIES.filter((policy) => policy.toLowerCase().includes(word.toLowerCase()));
  }
}

@Injectable()
export class Handbook {
  readonly pages = new Map<string, string>();
}

@Injectable()
export class Reader {
  constructor(private readonly handbook: Handbook) {}

  @Tool()
  @LLMDescription('Reads a page of the handbook')
  read(title: string): string {
    return this.handbook.pages.get(title) ?? 'There is no such page.';
  }
}

@Injectable()
export class Writer {
  constructor(private readonly handbook: Handbook) {}

  @Tool({ idempotent: true })
  @LLMDescription('Writes a page of the handbook, replacing any of that title')
  write(title: string, text: string): void {
    this.handbook.pages.set(title, text);
  }
}
