import type { ToolSpec } from '../../../llm/model';
import type { Progress } from '../planner-loop';

export function planPrompt({ reason, remaining, completed }: Progress, tools: readonly ToolSpec[]): string {
  const request =
    reason === undefined
      ? 'Do not start on this task yet. Plan it first.'
      : `The plan has to change: ${reason}\n\n${summary(completed, remaining)}\n\nPlan only what is still needed.`;
  const toolList = tools.map(({ name, description }) => `- ${name}${description ? `: ${description}` : ''}`).join('\n');
  return [
    request,
    'State the goal, and list as few steps as will reach it, each a clear instruction that you will then carry out. ' +
      'Leave out writing the final answer, which follows the last step.',
    ...(tools.length > 0 ? [`The steps can use these tools:\n${toolList}`] : []),
  ].join('\n\n');
}

/** The plan is shown once, with its first step, so that the conversation stays linear in its length. */
export function stepPrompt(action: string, { plan, remaining }: Progress): string {
  const number = plan.actions.length - remaining.length;
  const overview = number === 1 ? `Goal: ${plan.goal}\nPlan:\n${numbered(plan.actions)}\n\n` : '';
  return `${overview}Carry out step ${number} and nothing further, then give its result: ${action}`;
}

export function criticPrompt({ plan, completed, remaining }: Progress): string {
  const question =
    remaining.length > 0
      ? 'Given the results so far, will the remaining steps reach the goal?'
      : 'Do the results so far suffice to answer the whole task?';
  const request = 'Ask for a new plan only if something failed, is missing or has changed, and say what.';
  return `Review the work.\n\nGoal: ${plan.goal}\n${summary(completed, remaining)}\n\n${question} ${request}`;
}

export const ANSWER_PROMPT =
  'Now answer the original task in full. The user has not seen the steps, so the answer must stand alone.';

function summary(completed: readonly string[], remaining: readonly string[]): string {
  return `Finished steps:\n${numbered(completed)}\nRemaining steps:\n${numbered(remaining)}`;
}

function numbered(steps: readonly string[]): string {
  return steps.map((step, index) => `${index + 1}. ${step}`).join('\n') || '(none)';
}
