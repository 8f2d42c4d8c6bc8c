import { invalidOption } from '../errors/invalid-option';

/**
 * Whether prompts, replies, arguments, results and error messages are recorded. An error's message may quote any of the
 * others, so it counts as content, and `'errors'` lets it through alone. A run's secrets are masked in any case.
 */
export type Content = boolean | 'errors';

/** A string such as 'false' from the environment would otherwise let error messages through. */
export function checkContent(where: string, content: unknown): void {
  if (content === undefined || content === 'errors' || typeof content === 'boolean') return;
  throw invalidOption(`${where}: "content" is ${JSON.stringify(content)}. Give true, false or 'errors'.`);
}

/** What kind of error it is, in a few words that never quote data: `ModelError.rateLimit`, or `TypeError`. */
export function errorType(error: Error): string {
  const name = error.name === 'Error' ? error.constructor.name : error.name;
  return name === 'ModelError' && 'reason' in error ? `${name}.${String(error.reason)}` : name;
}

/** A GOAP action is named by its method, while the step of a model's plan is a sentence and so is content. */
export function actionName(action: string): string | undefined {
  return /^[A-Za-z_$][\w$]{0,63}$/.test(action) ? action : undefined;
}
