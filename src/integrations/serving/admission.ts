import { HeddleError } from '../../errors/heddle-error';
import type { Pending } from '../../runtime/pending';
import type { Run } from '../../runtime/runs/run';
import { HttpError } from '../http/http-error';
import { type HttpLimits, type HttpOptions, limitsOf, logError } from '../http/options';
import { RunSlots } from '../http/run-slots';

/** The rules that the HTTP, MCP and A2A servers share: who may set a run going, and where hidden errors go. */
export class Admission {
  readonly limits: HttpLimits;
  private readonly slots: RunSlots;

  constructor(private readonly options: Pick<HttpOptions, 'limits' | 'mayAnswer' | 'onError'>) {
    this.limits = limitsOf(options.limits);
    this.slots = new RunSlots(this.limits);
  }

  readonly report = (error: Error): void => {
    // A logger that throws or rejects must not take the request with it.
    Promise.resolve(error)
      .then(this.options.onError ?? logError)
      .catch(logError);
  };

  async mayAnswer({ user = '' }: { readonly user?: string }, pending: Pending): Promise<boolean> {
    return !this.options.mayAnswer || Boolean(await this.options.mayAnswer(pending, user));
  }

  protected async assertMayAnswer(caller: { readonly user?: string }, pending: Pending): Promise<void> {
    if (!(await this.mayAnswer(caller, pending))) throw new HttpError(403, 'FORBIDDEN', 'You may not answer this.');
  }

  /** Sets a run going in one of the user's slots, or in none without a user. `follow` frees it when the run rests. */
  protected async admit<T>(
    user: string | undefined,
    go: () => Promise<Run>,
    follow: (run: Run, free: () => void) => T,
  ): Promise<T> {
    const free = user === undefined ? () => {} : this.slots.take(user);
    try {
      return follow(await go(), free);
    } catch (error) {
      free();
      throw error instanceof HeddleError && error.code === 'INVALID_VALUE' ? invalidValue(error.message) : error;
    }
  }
}

export function invalidValue(message: string): HttpError {
  return new HttpError(400, 'INVALID_VALUE', message.slice(0, 4000));
}

export function isRunId(id: unknown): id is string {
  return typeof id === 'string' && /^[\w-]{1,64}$/.test(id);
}
