import { agentOptionsOf } from '../decorators/agent';
import type { Class } from '../schema/schema';
import type { Assembly } from './assembly';
import type { HeddleOptions } from './options';

/** Reports the options that are of the wrong type altogether, and says whether assembly can go on. */
export function checkShapes({ store, features }: HeddleOptions, assembly: Assembly): boolean {
  let sound = true;
  const report = (where: string, what: string, fix: string): void => {
    sound = false;
    assembly.report(where, what, fix);
  };
  const checkLists = (where: string, lists: Record<string, unknown>): void => {
    for (const [option, list] of Object.entries(lists)) {
      if (list === undefined || Array.isArray(list)) continue;
      report(where, `"${option}" is not an array.`, 'Put its entries in an array.');
    }
  };

  checkLists('Heddle.create', { features });
  if (store !== undefined && typeof store?.open !== 'function') {
    report('Heddle.create', '"store" is not a store.', 'Call the function that makes one, as in sqliteStore(path).');
  }
  for (const { token, isAgent } of assembly.container.providers) {
    const options = isAgent ? agentOptionsOf(token as Class) : undefined;
    if (!options) continue;
    const { name } = token as Class;
    const { tools, actions, prompt = [], systemPrompt = '' } = options;
    checkLists(name, { tools, actions, features: options.features });
    if (typeof prompt !== 'function' && !(Array.isArray(prompt) && prompt.every((message) => message?.parts))) {
      const fix = 'Put text in "systemPrompt", and build messages with userMessage(text) and its siblings.';
      report(name, '"prompt" is not a list of messages.', fix);
    }
    if (typeof systemPrompt !== 'string' && typeof systemPrompt !== 'function') {
      report(name, '"systemPrompt" is not text.', 'Give a string, or a function of ctx that returns one.');
    }
  }
  return sound;
}
