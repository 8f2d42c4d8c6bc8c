import { isFatal } from '../../errors/heddle-error';
import { toError } from '../../errors/to-error';
import type { Delta, Model } from '../../llm/model';
import { ModelError } from '../../llm/model-error';
import { ask, group } from './group';

/** Asks each model in turn until one answers. A reply that has begun to stream is not started again elsewhere. */
export function fallback(...members: (Model | string)[]): Model {
  return group('fallback', members, async (models, request) => {
    const { onDelta, signal } = request;
    let started = false;
    const listener =
      onDelta &&
      ((delta: Delta) => {
        started = true;
        onDelta(delta);
      });

    const errors: Error[] = [];
    for (const model of models) {
      try {
        return await ask(model, { ...request, onDelta: listener });
      } catch (error) {
        if (started || signal?.aborted || isFatal(error)) throw error;
        errors.push(toError(error));
      }
    }
    const typed = errors.filter((error) => error instanceof ModelError);
    // An overflow comes first because it is the one failure that the caller can mend.
    const chief = typed.find((error) => error.reason === 'contextOverflow') ?? typed.at(-1);
    const message = `Every model failed:\n${errors.map((error) => `  ${error.message}`).join('\n')}`;
    throw new ModelError(chief?.reason ?? 'server', message, {
      status: chief?.status,
      cause: new AggregateError(errors),
    });
  });
}
