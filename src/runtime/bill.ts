import { generate } from '../llm/generate';
import type { ModelResponse } from '../llm/model';
import { withUsage } from './compression/estimate';
import type { ModelCall } from './feature';
import type { Scope } from './scope';

/** The replies that one request has paid for. Those that it does not end with are charged on their own. */
export class Bill {
  /** The request that was sent last, whose model and settings a feature may have changed. */
  sent: ModelCall;
  private readonly paid: ModelResponse[] = [];

  constructor(private readonly request: ModelCall) {
    this.sent = request;
  }

  readonly send = async (request: ModelCall): Promise<ModelResponse> => {
    const { model } = request;
    const note = (response: ModelResponse): void => {
      this.sent = request;
      this.paid.push({ ...response, model: response?.model ?? model.id });
    };
    const response = await generate(model, { ...request, onDiscarded: note });
    note(response);
    return response;
  };

  /** `kept` is the reply that goes into the journal with its usage, if there is one. */
  settle(step: Scope, kept?: ModelResponse): void {
    const paid = this.paid.splice(0);
    if (kept) {
      if (paid.length <= 1) return;
      // A feature that asked several times may have added up the usage itself.
      const total = paid.reduce((sum, response) => sum + tokensIn(response), 0);
      if (total > 0 && tokensIn(kept) >= total) return;
      paid.splice(
        paid.findLastIndex(({ usage }) => usage === kept.usage),
        1,
      );
    }
    for (const response of paid) {
      const { model, usage } = Array.isArray(response.parts) ? withUsage(this.request, response) : response;
      if (!usage) continue;
      step.record('charge', '', JSON.stringify({ model, usage }));
      step.execution.addUsage(step.key, model!, usage);
    }
  }
}

function tokensIn({ usage }: ModelResponse): number {
  return (usage?.inputTokens ?? 0) + (usage?.outputTokens ?? 0);
}
