import { callingStep } from './inner-step';
import type { Scope } from './scope';

/** Values that the steps of one run share. They are copied in and out, so set a value again after changing it. */
export class RunStorage {
  /** @internal */
  declare private readonly owner: Scope;

  /** @internal */
  constructor(scope: Scope) {
    this.owner = scope;
  }

  private get scope(): Scope {
    return callingStep(this.owner);
  }

  get<T = unknown>(key: string): T | undefined {
    const text = this.scope.frame.storage.get(this.nameOf(key));
    return text === undefined ? undefined : (this.scope.execution.codec.decode(text) as T);
  }

  set(key: string, value: unknown): void {
    this.scope.change('set', this.nameOf(key), this.scope.execution.codec.encode(value, `storage.${key}`));
  }

  /** The key as the journal has it, so that one with a secret in it is found again after a restart. */
  private nameOf(key: string): string {
    return this.scope.execution.mask?.hide(key) ?? key;
  }
}
