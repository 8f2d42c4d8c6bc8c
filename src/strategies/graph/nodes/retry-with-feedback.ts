import { type Message, userMessage } from '../../../llm/message';
import { misuse } from '../../../runtime/errors';
import { runBranches } from '../../../runtime/parallel';
import { runStep } from '../../../runtime/run-step';
import type { Scope } from '../../../runtime/scope';
import { RejectedError } from '../errors';
import { checkCount, GraphNode, type Work } from '../graph-node';
import { copyOf, quoting } from '../values';
import { aside } from './aside';
import { asText } from './verdicts';

interface Check {
  readonly passed: boolean;
  readonly feedback?: string;
}

export interface FeedbackOptions<Output> {
  /** A function, or a node such as `nodes.judge` or `nodes.verify`. */
  readonly check: Work<Output, Check>;
  /** In all, the first included: 3 by default. */
  readonly attempts?: number;
}

/**
 * Repeats `work` until `check` passes its output. Each attempt starts from the same history and storage, plus the
 * feedback so far. Throws `RejectedError` after the last.
 */
export function retryWithFeedback<Input, Output>(
  work: Work<Input, Output>,
  { check, attempts = 3 }: FeedbackOptions<NoInfer<Output>>,
): GraphNode<Input, Output> {
  return new GraphNode(async (site) => {
    const { where } = site;
    checkCount(site, 'attempts', attempts);
    const worker = await site.build(work);
    const checker = await site.build(check, 'check');

    const attempt = async (input: unknown, feedback: readonly Message[], branch: Scope): Promise<unknown> => {
      for (const message of feedback) branch.ctx.history.append(message);
      const frame = { ...branch.frame, feedback: [...(branch.frame.feedback ?? []), ...feedback] };
      const spec = { kind: 'work', name: '', frame, format: quoting(where, input) };
      const output = await runStep(branch, spec, (step) => worker.run(copyOf(input, step), step));
      const verdict = (await aside(where, checker, copyOf(output, branch), branch)) as Check | undefined;
      if (typeof verdict?.passed !== 'boolean') throw misuse(`The "check" of ${where} must give { passed, feedback }.`);
      // A branch that fails leaves nothing behind in the history or the storage.
      if (!verdict.passed)
        throw new RejectedError(where, output, verdict.feedback ?? 'No reason was given.', feedback.length + 1);
      return output;
    };

    const run = async (input: unknown, step: Scope): Promise<unknown> => {
      for (const feedback: Message[] = []; ;) {
        try {
          const options = { keep: () => 0, format: quoting(where) };
          const [output] = await runBranches(step, [(branch) => attempt(input, feedback, branch)], options);
          return output;
        } catch (error) {
          if (!(error instanceof RejectedError) || error.where !== where || feedback.length + 1 >= attempts)
            throw error;
          feedback.push(
            userMessage(`An earlier attempt gave:\n${asText(error.output)}\n\nIt was rejected: ${error.feedback}`),
          );
        }
      }
    };
    return { kind: 'retryWithFeedback', subgraphs: [worker, checker].flatMap((body) => body.subgraphs ?? []), run };
  });
}
