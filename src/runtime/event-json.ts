import { toJson } from '../tools/render-result';
import type { RunEvent } from './events';

/** An event as JSON text, to leave the process. The whole request is left out, and an error is its name and message. */
export function eventToJson(event: RunEvent): string {
  const sent = event.type === 'llmCallStarting' ? { ...event, request: undefined } : event;
  try {
    return JSON.stringify(sent, toJson);
  } catch {
    // Only the data of a custom event can hold a cycle: the rest has been through the codec.
    return JSON.stringify({ ...sent, data: '[not JSON]', output: undefined }, toJson);
  }
}

export function eventFromJson(json: string): RunEvent {
  const event = JSON.parse(json) as RunEvent;
  if (!('error' in event) || !event.error) return event;
  return { ...event, error: Object.assign(new Error(event.error.message), { name: event.error.name }) };
}
