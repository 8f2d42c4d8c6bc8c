import type { Pending } from '../../runtime/pending';

/** What a waiting run needs, in words for a person. */
export function describePending({ kind, toolName, toolArgs, question = '', problem }: Pending): string {
  if (kind === 'approval') return `Approve ${toolName} with ${JSON.stringify(toolArgs)}?`;
  return problem ? `${question}\nThe last answer was turned down: ${problem}` : question;
}
