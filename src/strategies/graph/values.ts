import type { StepFormat } from '../../runtime/run-step';
import type { Scope } from '../../runtime/scope';
import { quote, unquote } from './quotes';

/** A copy for code that must not see what a sibling, an earlier attempt or another run did to the value. */
export function copyOf<T>(value: T, { execution: { codec } }: Scope): T {
  return typeof value === 'object' && value !== null ? (codec.decode(codec.encode(value, 'the input')) as T) : value;
}

/** The journal format for a step that hands a value on. */
export function quoting<T>(where: string, input?: unknown): StepFormat<T> {
  return {
    write(value, step) {
      step.record('done', '', quote(step.execution.codec.encode(value, `the output of ${where}`), step, input));
      return true;
    },
    read: (entry, step) => step.execution.codec.decode(unquote(entry.data, step, input)) as T,
  };
}
