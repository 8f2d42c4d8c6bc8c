import { invalidOption } from '../errors/invalid-option';
import type { Part } from '../llm/message';
import type { ModelResponse } from '../llm/model';
import { type Choice, toChoice } from '../llm/reply';
import { misuse } from '../runtime/errors';
import type { Feature } from '../runtime/feature';
import type { RunContext } from '../runtime/run-context';

/** Gives the index of the choice to go on with. */
export type ChoiceRule = (choices: readonly Choice[], ctx: RunContext) => number | Promise<number>;

/** Picks among the replies to a request with `numberOfChoices`. Only the chosen one is streamed and kept. */
export function selectChoice(rule: ChoiceRule): Feature {
  if (typeof rule !== 'function') throw invalidOption('selectChoice: pass a function that gives an index.');
  return {
    async wrapModel(request, next, ctx) {
      if (request.aside || (request.numberOfChoices ?? 1) === 1) return next(request);
      const response = await next({ ...request, onDelta: undefined });
      const all = choicesOf(response);
      if (all.length === 1) return response;
      const index = await rule(all.map(toChoice), ctx);
      if (!Number.isInteger(index) || !all[index]) {
        throw misuse(`The selectChoice rule of ${ctx.agent} gave ${index}. Give an index from 0 to ${all.length - 1}.`);
      }
      return withChoices(response, [all[index], ...all.filter((_, other) => other !== index)], index === 0);
    },
  };
}

export function choicesOf({ parts, alternatives = [] }: ModelResponse): (readonly Part[])[] {
  return [parts, ...alternatives];
}

/** A response's `finishReason` is that of its first choice, so it goes when another takes that place. */
export function withChoices(response: ModelResponse, choices: (readonly Part[])[], sameFirst: boolean): ModelResponse {
  const [parts, ...rest] = choices;
  const finishReason = sameFirst ? response.finishReason : undefined;
  return { ...response, parts, finishReason, alternatives: response.alternatives && rest };
}
