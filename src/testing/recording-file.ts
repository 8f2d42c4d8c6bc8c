import { readFileSync } from 'node:fs';
import { HeddleError } from '../errors/heddle-error';
import { toError } from '../errors/to-error';
import { Digester, type RequestDigest } from '../features/cache/request-digest';
import { isResponse } from '../features/cache/stored-reply';
import type { Model, ModelRequest, ModelResponse } from '../llm/model';
import { isObject } from '../schema/values';

const FORMAT = 'heddle-recording';
const VERSION = 1;

export const DIGEST_PARTS = ['system', 'tools', 'settings', 'conversation'] as const;
export const RECORD_AGAIN = 'Record it again with recordModel().';

/** What decides the requests that Heddle makes of a model. It holds no URL, header or key. */
export type RecordedModel = Pick<Model, 'provider' | 'id' | 'capabilities' | 'contextLength'>;

/** Each line of a recording but the first. */
export interface Take {
  readonly request: RequestDigest;
  readonly response: ModelResponse;
}

export function headerLine({ provider, id, capabilities, contextLength }: Model): string {
  const model = { provider, id, capabilities, contextLength };
  return `${JSON.stringify({ format: FORMAT, version: VERSION, model })}\n`;
}

const plain = new Digester();

/** With placeholders for the run's secrets, so that a replay may have other values for them. */
export function digestOf(request: ModelRequest): RequestDigest {
  return (request.mask ? new Digester(request.mask.hide) : plain).digest(request);
}

export function readRecording(path: string): { model: RecordedModel; takes: Take[] } {
  const fail = (what: string, fix = `Restore it from version control. Or: ${RECORD_AGAIN}`): never => {
    throw new HeddleError('BAD_RECORDING', `The recording ${path} ${what}. ${fix}`, { fatal: true });
  };
  let text = '';
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    fail(`cannot be read (${toError(error).message})`, 'Check the path, or make it with recordModel().');
  }

  const [header, ...lines] = text.split(/\r\n|\r|\n/);
  const { format, version, model } = parseLine(header) ?? {};
  if (format !== FORMAT) fail('is damaged, or is no recording: line 1 is not its header');
  if (version !== VERSION) fail(`has format ${version}, and this Heddle reads format ${VERSION}`, RECORD_AGAIN);
  if (!isObject(model) || typeof model.id !== 'string') fail('is damaged: line 1 names no model');
  const takes = lines.flatMap((line, index) => {
    if (line.trim() === '') return [];
    const take = parseLine(line);
    return isTake(take) ? [take] : fail(`is damaged: line ${index + 2} is not a recorded reply`);
  });
  return { model: model as RecordedModel, takes };
}

function parseLine(line: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function isTake(value: unknown): value is Take {
  if (!isObject(value)) return false;
  const { request, response } = value;
  return isObject(request) && DIGEST_PARTS.every((part) => typeof request[part] === 'string') && isResponse(response);
}
