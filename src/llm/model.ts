import type { Problem } from '../errors/startup-error';
import type { JsonSchema } from '../schema/schema';
import type { Message, Part } from './message';
import type { Usage } from './usage';

/** What a model can do. A model that leaves a flag out is taken to have it, except for `structuredOutput`. */
export interface Capabilities {
  readonly tools?: boolean;
  /** Accepts a forced tool choice. Without it Heddle asks in words, checks the reply and asks again. */
  readonly toolChoice?: boolean;
  readonly temperature?: boolean;
  /** Returns several choices for one request. */
  readonly multipleChoices?: boolean;
  /** Enforces `ModelRequest.output` itself. */
  readonly structuredOutput?: boolean;
  readonly image?: boolean;
  readonly audio?: boolean;
  readonly document?: boolean;
}

/** Settings for a request. One that the model would reject is not sent. */
export interface ModelParams {
  readonly temperature?: number;
  readonly topP?: number;
  readonly maxTokens?: number;
  readonly stop?: readonly string[];
  readonly numberOfChoices?: number;
  readonly reasoningEffort?: 'none' | 'minimal' | 'low' | 'medium' | 'high' | 'max';
  /** Extra request fields by provider name, such as `{ openai: { service_tier: 'flex' } }`. */
  readonly providerOptions?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
}

export type ToolChoice = 'auto' | 'none' | 'required' | { readonly name: string };

/** A tool as a model sees it. */
export interface ToolSpec {
  readonly name: string;
  readonly description: string;
  readonly parameters: JsonSchema;
  /** The schema was written elsewhere, as an MCP server's is, so it is not rewritten for a strict mode. */
  readonly verbatim?: true;
}

/** A piece of a reply. `index` tells the parts of one reply apart. */
export type Delta =
  | { readonly type: 'text' | 'reasoning'; readonly index: number; readonly text: string }
  | {
      readonly type: 'toolCall';
      readonly index: number;
      readonly id: string;
      readonly name: string;
      readonly text: string;
    };

/**
 * Messages, tool specs, the `tools` array and schemas keep their identity from step to step, so a model can convert
 * each of them once.
 */
export interface ModelRequest extends ModelParams {
  readonly messages: readonly Message[];
  readonly tools: readonly ToolSpec[];
  readonly toolChoice?: ToolChoice;
  /** The reply's text must be JSON that fits this schema, whose root is an object. */
  readonly output?: { readonly name: string; readonly schema: JsonSchema };
  readonly signal?: AbortSignal;
  /** Present when someone is listening. A model that cannot stream may ignore it. */
  readonly onDelta?: (delta: Delta) => void;
  /** Is told of each reply that was paid for, but whose usage will be in no response. */
  readonly onDiscarded?: (response: ModelResponse) => void;
  /** Present when the run has secrets, for a model that keeps what it sees. Both take and give JSON text. */
  readonly mask?: { hide(json: string): string; reveal(json: string): string };
}

export type FinishReason = 'stop' | 'toolCalls' | 'length' | 'refusal';

export interface ModelResponse {
  readonly parts: readonly Part[];
  readonly finishReason?: FinishReason;
  readonly usage?: Partial<Usage>;
  /** The choices after the first, when `numberOfChoices` asked for more. */
  readonly alternatives?: readonly (readonly Part[])[];
  /** The id of the model that answered, where that is not the one asked, as after a fallback. */
  readonly model?: string;
  /** It came from a cache, and so cost nothing. */
  readonly cached?: true;
}

/** A language model. Implement it to bring your own. */
export interface Model {
  readonly provider: string;
  readonly id: string;
  readonly capabilities?: Capabilities;
  /** In tokens. Known, it lets Heddle compress a history before the provider refuses it. */
  readonly contextLength?: number;
  /** The models that it passes requests to, if it is a router such as `fallback()`. */
  readonly members?: readonly Model[];
  /** What decides its replies besides its name and the request, such as its URL. Caches hash it. */
  fingerprint?(): string;
  /** Reports what would make every request fail, such as a missing key. Called at startup; makes no request. */
  check?(): readonly Omit<Problem, 'where'>[];
  generate(request: ModelRequest): Promise<ModelResponse>;
}
