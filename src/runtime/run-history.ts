import type { Message } from '../llm/message';
import { compress } from './compression/compress';
import { compression } from './compression/strategies';
import type { Compression, CompressOptions } from './compression/types';
import { handled } from './handled';
import { callingStep } from './inner-step';
import { toMessages } from './request-model';
import type { Scope } from './scope';

/** The conversation of a run. */
export class RunHistory {
  /** @internal */
  declare private readonly owner: Scope;

  /** @internal */
  constructor(scope: Scope) {
    this.owner = scope;
  }

  private get scope(): Scope {
    return callingStep(this.owner);
  }

  /** A copy of the conversation so far, from the system prompt on. */
  get messages(): readonly Message[] {
    const { prompt, history } = this.scope.frame;
    return prompt.concat(history.settled, history.unsettled);
  }

  /** Adds a message. While tool calls are open, it goes in after their results. */
  append(message: Message): void {
    const at = this.scope.execution.clock.now();
    for (const added of toMessages(message)) this.scope.change('append', '', JSON.stringify({ at, ...added }));
  }

  /** Shortens the conversation. The prompt and the latest calls with their results stay, and the store keeps it all. */
  compress(strategy: Compression = compression.wholeHistory(), options: CompressOptions = {}): Promise<void> {
    const task = { history: this.scope.frame.history, model: options.model };
    return handled(compress(this.scope, strategy, task).then(() => {}));
  }
}
