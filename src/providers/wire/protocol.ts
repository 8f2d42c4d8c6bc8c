import type { Delta, ModelResponse } from '../../llm/model';
import type { Reader } from '../http/reply-body';
import type { Plan } from './plan';

export type OnDelta = ((delta: Delta) => void) | undefined;

export interface WireRequest {
  readonly path: string;
  readonly body: string;
  reader(onDelta: OnDelta): Reader<ModelResponse>;
}

/** Writes the requests of one model in one wire format. It keeps the JSON of each message and tool list. */
export type Protocol = (plan: Plan) => WireRequest;
