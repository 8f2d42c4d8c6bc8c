import type { ModelResponse } from '../../llm/model';
import type { Usage } from '../../llm/usage';
import { isObject } from '../../schema/values';
import { Failure, failureOf } from '../http/failure';
import type { Profile } from '../profile';
import { count, type Fields, fields, list, text } from '../wire/json';
import type { Plan } from '../wire/plan';
import type { OnDelta, Progress, ReplyReader } from '../wire/protocol';
import { cutShort, finishOf, limitParts } from '../wire/reply-parts';
import { ChatChoice } from './chat-choice';

/** Reads a Chat Completions reply. Only the first choice is handed on as deltas. */
export class ChatReader implements ReplyReader {
  private readonly choices = new Map<number, ChatChoice>();
  private usage?: Fields;

  constructor(
    private readonly profile: Profile,
    private readonly plan: Plan,
    private readonly onDelta: OnDelta,
  ) {}

  whole(reply: Fields): void {
    this.usage = fields(reply.usage);
    list(reply.choices)
      .map(fields)
      .forEach((choice, index) => {
        if (isObject(choice.message) || choice.finish_reason) this.add(index, choice, true).finishReason ||= 'stop';
      });
  }

  event(chunk: Fields): boolean {
    // Where usage comes more than once it is cumulative.
    const usage = chunk.usage ?? fields(chunk.x_groq).usage;
    if (isObject(usage)) this.usage = usage;
    for (const choice of list(chunk.choices)) this.add(count(fields(choice).index), fields(choice), false);
    return false;
  }

  result(): ModelResponse {
    const choices = [...this.choices].sort(([a], [b]) => a - b).map(([, choice]) => choice);
    if (choices.length === 0) throw new Failure('badResponse', 'sent a reply without choices.');
    if (choices.some((choice) => !choice.finishReason)) throw cutShort();
    const usage = usageOf(fields(this.usage));
    // vLLM reports a call that the token limit cut off as an ordinary one.
    const spent = choices.length === 1 && usage.outputTokens === this.plan.request.maxTokens;
    if (spent && choices[0].finishReason === 'tool_calls') choices[0].finishReason = 'length';
    const [parts, ...alternatives] = choices.map((choice) => choice.parts(this.profile, this.plan));
    return {
      parts,
      finishReason: finishOf(parts, choices[0].stopped()),
      usage,
      ...(alternatives.length > 0 && { alternatives }),
    };
  }

  progress(): Progress {
    const written = Array.from(this.choices.values(), (choice) => choice.soFar()).join('');
    return { usage: usageOf(fields(this.usage)), written };
  }

  private add(index: number, data: Fields, whole: boolean): ChatChoice {
    const reason = text(data.finish_reason);
    if (data.error) throw failureOf(data);
    if (reason === 'error' || reason === 'insufficient_system_resource')
      throw new Failure('server', `gave up on its reply: ${reason}`);
    let choice = this.choices.get(index);
    if (!choice) {
      limitParts(this.choices.size);
      choice = new ChatChoice(index === 0 ? this.onDelta : undefined);
      this.choices.set(index, choice);
    }
    choice.add(fields(whole ? data.message : data.delta), whole);
    choice.finishReason ||= reason;
    return choice;
  }
}

function usageOf(usage: Fields): Usage {
  const input = fields(usage.prompt_tokens_details);
  const inputTokens = count(usage.prompt_tokens);
  const written = count(usage.completion_tokens);
  // Gemini counts thinking in the total alone.
  const hidden = count(count(usage.total_tokens) - inputTokens - written);
  return {
    inputTokens,
    outputTokens: written + hidden,
    cachedTokens: count(input.cached_tokens) || count(usage.prompt_cache_hit_tokens) || count(usage.num_cached_tokens),
    cacheWriteTokens: count(input.cache_write_tokens),
    reasoningTokens: count(fields(usage.completion_tokens_details).reasoning_tokens) || hidden,
  };
}
