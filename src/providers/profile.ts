import type { Capabilities, ModelParams } from '../llm/model';

export type ProtocolName = 'chat' | 'responses' | 'anthropic';
export type Effort = NonNullable<ModelParams['reasoningEffort']>;

/** Everything in which one model's wire format differs from another's. */
export interface Profile extends Required<Capabilities> {
  readonly provider: string;
  readonly id: string;
  readonly protocol: ProtocolName;
  readonly contextLength?: number;
  /** The call ids that it accepts. */
  readonly callId: RegExp;
  /** `alternating` allows no late system turn and no two user turns; `mistral` also no user turn after a result. */
  readonly order: 'free' | 'alternating' | 'mistral';
  /** `openai` enforces strict schemas on tools and output; `gemini` takes fewer keywords. */
  readonly schemas: 'plain' | 'openai' | 'gemini';
  /** An output schema leaves it free to call tools. Most servers make it a grammar that rules them out. */
  readonly outputWithTools: boolean;
  /** Honours a tool choice by name. Otherwise that tool is offered alone, and required. */
  readonly namedChoice: boolean;
  /** Keeps to a tool choice of none, so that the tools can stay in the request. Not every imitation of an API does. */
  readonly obeysNone?: boolean;
  /** Takes a document's URL in place of its bytes. */
  readonly documentUrls: boolean;
  readonly maxTokensField: 'max_tokens' | 'max_completion_tokens';
  readonly maxOutput?: number;
  readonly maxTemperature: number;
  readonly maxStops: number;
  /** Must be asked for usage in a stream. */
  readonly streamUsage: boolean;
  /** Its word for each reasoning effort. One that is missing is not sent. */
  readonly efforts: Readonly<Partial<Record<Effort, string>>>;
  /** How reasoning is asked for and sent back. */
  readonly reasoning: 'plain' | 'openai' | 'deepseek' | 'gemini' | 'openrouter' | 'dashScope' | 'budget' | 'adaptive';
  /** On Chat Completions, it takes tools only with reasoning turned off. */
  readonly toolsExcludeReasoning: boolean;
  /** Its thinking is valid only after exactly the system text, tools and messages that it was written after. */
  readonly boundThinking: boolean;
}

export type Traits = Partial<Omit<Profile, 'provider' | 'id'>>;

export const DEFAULT_TRAITS = {
  protocol: 'chat',
  tools: true,
  toolChoice: true,
  temperature: true,
  multipleChoices: false,
  structuredOutput: true,
  image: true,
  audio: false,
  document: false,
  callId: /^[\w-]{1,40}$/,
  order: 'alternating',
  schemas: 'plain',
  outputWithTools: false,
  namedChoice: true,
  documentUrls: false,
  maxTokensField: 'max_tokens',
  maxTemperature: 2,
  maxStops: 4,
  streamUsage: true,
  efforts: { none: 'none', minimal: 'low', low: 'low', medium: 'medium', high: 'high', max: 'high' },
  reasoning: 'plain',
  toolsExcludeReasoning: false,
  boundThinking: false,
} as const satisfies Traits;
