import type { Delta, ModelResponse } from '../../llm/model';
import type { Usage } from '../../llm/usage';
import type { Reader } from '../http/reply-body';
import type { Plan } from './plan';

export type OnDelta = ((delta: Delta) => void) | undefined;

/** What a reply that failed had come to. A count that the provider has not given is 0. */
export interface Progress {
  readonly usage: Usage;
  readonly written: string;
}

export interface ReplyReader extends Reader<ModelResponse> {
  progress(): Progress;
}

interface WireRequest {
  readonly path: string;
  readonly body: string;
  reader(onDelta: OnDelta): ReplyReader;
}

/** Writes the requests of one model in one wire format. It keeps the JSON of each message and tool list. */
export type Protocol = (plan: Plan) => WireRequest;
