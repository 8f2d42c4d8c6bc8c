import type { ToolCall, ToolResult } from '../../llm/message';
import type { Reply } from '../../llm/reply';
import { finalText } from '../answer';

/** The second argument of `@Edge`, ready made. */
export interface Preset<From, To> {
  readonly label: string;
  readonly when: (output: From) => boolean;
  readonly map: (output: From) => To;
}

/** Takes a reply that calls tools, with or without text, and forwards its calls. */
export function onToolCalls(): Preset<Pick<Reply, 'toolCalls'>, ToolCall[]> {
  return { label: 'tool calls', when: (reply) => reply.toolCalls.length > 0, map: (reply) => reply.toolCalls };
}

/** Takes a reply that calls this tool, and forwards all its calls. `args` are not validated yet. */
export function onToolCall(
  name: string,
  when?: (args: ToolCall['args']) => boolean,
): Preset<Pick<Reply, 'toolCalls'>, ToolCall[]> {
  const matches = (call: ToolCall): boolean => call.name === name && !call.invalid && (!when || when(call.args));
  return { ...onToolCalls(), label: `calls ${name}`, when: (reply) => reply.toolCalls.some(matches) };
}

/** Takes a reply that calls no tool, and forwards its text. */
export function onText(when?: (text: string) => boolean): Preset<Reply, string> {
  return {
    label: 'text',
    when: (reply) => reply.toolCalls.length === 0 && (!when || when(reply.text)),
    map: finalText,
  };
}

export interface InstancePreset<T> {
  /** Startup makes it known to the codec. */
  readonly type: unknown;
  readonly label: string;
  readonly when: (output: unknown) => output is T;
}

/** Takes an instance of this class. */
export function onInstanceOf<T>(type: abstract new (...args: never[]) => T): InstancePreset<T> {
  return { type, label: type.name, when: (output): output is T => output instanceof type };
}

type ResultsPreset = Omit<Preset<readonly ToolResult[], never>, 'map'>;

/** Takes tool results of which none is an error, and all satisfy `when`. */
export function onToolSuccess(when?: (result: ToolResult) => boolean): ResultsPreset {
  return { label: 'success', when: (results) => results.every((result) => !result.isError && (!when || when(result))) };
}

/** Takes tool results of which one is an error that satisfies `when`. */
export function onToolFailure(when?: (result: ToolResult) => boolean): ResultsPreset {
  return { label: 'failure', when: (results) => results.some((result) => result.isError && (!when || when(result))) };
}
