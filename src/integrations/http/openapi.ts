import type { AgentDefinition } from '../../runtime/agent-definition';
import type { JsonSchema } from '../../schema/schema';
import { MAX_SESSION_LENGTH } from './client-session';
import { jsonResponse } from './http-error';
import type { Route } from './route';

export const OPENAPI_ROUTE: Route = {
  method: 'GET',
  path: '/openapi.json',
  handle: ({ gateway }) => jsonResponse(describeApi(gateway.agents())),
};

const STRING = { type: 'string' };
const EPOCH_MS = { type: 'integer', description: 'Epoch milliseconds' };
const SESSION = { type: 'string', minLength: 1, maxLength: MAX_SESSION_LENGTH };

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const object = (properties: object, required: string[]) => ({ type: 'object', properties, required });
const json = (schema: object) => ({ 'application/json': { schema } });
const requestBody = (schema: object) => ({ required: true, content: json(schema) });
const inPath = (name: string) => [{ name, in: 'path', required: true, schema: STRING }];
const stream = (description: string) => ({ description, content: { 'text/event-stream': { schema: STRING } } });

const RUN = { description: 'The run as it stands', content: json(ref('Run')) };
const EVENTS = stream('Events as JSON, the last of type "outcome"');
const UI_STREAM = stream("The AI SDK's UI message stream");
const NOTHING = { description: 'There is nothing more to send' };

function operation(operationId: string, summary: string, responses: object, rest: object = {}): object {
  const refusal = { description: 'A refusal', content: json(object({ error: ref('Error') }, ['error'])) };
  return { operationId, summary, ...rest, responses: { ...responses, default: refusal } };
}

function describeApi(agents: readonly AgentDefinition[]): object {
  const schemas: Record<string, object> = { ...SCHEMAS };
  const paths: Record<string, object> = {};
  for (const { id, description, input, output } of agents) {
    const name = id.replace(/[^\w.-]/g, '_');
    const base = `/agents/${encodeURIComponent(id)}`;
    schemas[`${name}.Input`] = rebased(input?.json ?? STRING, `${name}.Input`);
    if (output) schemas[`${name}.Output`] = rebased(output.json, `${name}.Output`);

    const start = requestBody(object({ input: ref(`${name}.Input`), sessionId: SESSION }, ['input']));
    const messages = { type: 'array', minItems: 1, items: { type: 'object' } };
    const chat = requestBody(object({ id: SESSION, messages }, ['id', 'messages']));
    paths[`${base}/runs`] = {
      post: operation(`start${name}`, `Start ${id}`, { 200: EVENTS, 202: RUN }, { description, requestBody: start }),
    };
    paths[`${base}/chat`] = {
      post: operation(`chatWith${name}`, `Chat with ${id}`, { 200: UI_STREAM }, { requestBody: chat }),
    };
    paths[`${base}/chat/{chatId}/stream`] = {
      parameters: inPath('chatId'),
      get: operation(`resumeChatWith${name}`, 'Resume a reply', { 200: UI_STREAM, 204: NOTHING }),
    };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Agents', version: '1' },
    // Relative to this document, so it holds wherever the handler is mounted.
    servers: [{ url: '.' }],
    paths: { ...paths, ...RUN_PATHS },
    components: { schemas },
  };
}

/** A schema's references to itself start from its new place in the document. */
function rebased(schema: JsonSchema, name: string): object {
  const move = (key: string, value: unknown): unknown =>
    key === '$ref' && typeof value === 'string' && value.startsWith('#') ? ref(name).$ref + value.slice(1) : value;
  return JSON.parse(JSON.stringify(schema, move)) as object;
}

const RUN_PATHS = {
  '/runs/{runId}': { parameters: inPath('runId'), get: operation('getRun', 'Read a run', { 200: RUN }) },
  '/runs/{runId}/events': {
    parameters: [
      ...inPath('runId'),
      { name: 'Last-Event-ID', in: 'header', schema: STRING },
      { name: 'after', in: 'query', schema: STRING },
    ],
    get: operation('followRun', 'Follow a run until it comes to rest', { 200: EVENTS, 204: NOTHING }),
  },
  '/runs/{runId}/answers': {
    parameters: inPath('runId'),
    post: operation(
      'answerRun',
      'Answer a pending item',
      { 200: EVENTS, 202: RUN },
      {
        requestBody: requestBody(object({ pendingId: STRING, answer: {} }, ['pendingId', 'answer'])),
      },
    ),
  },
  '/runs/{runId}/cancel': {
    parameters: inPath('runId'),
    post: operation('cancelRun', 'Cancel a run', { 200: RUN }, { requestBody: requestBody({ type: 'object' }) }),
  },
};

const SCHEMAS = {
  Error: object({ code: STRING, message: STRING }, ['code', 'message']),
  Pending: object(
    {
      id: STRING,
      kind: { enum: ['approval', 'question'] },
      toolCallId: STRING,
      toolName: STRING,
      toolArgs: { type: 'object' },
      question: STRING,
      schema: { type: 'object', description: 'The JSON Schema of an answer' },
      problem: STRING,
      expiresAt: EPOCH_MS,
    },
    ['id', 'kind', 'schema'],
  ),
  Run: object(
    {
      id: STRING,
      agent: STRING,
      sessionId: STRING,
      status: { enum: ['queued', 'running', 'waiting', 'finished', 'failed', 'cancelled'] },
      createdAt: EPOCH_MS,
      updatedAt: EPOCH_MS,
      output: { description: 'Once finished. An agent that declares its shape has a schema named <agent>.Output.' },
      pending: { type: 'array', items: ref('Pending') },
      error: ref('Error'),
    },
    ['id', 'agent', 'status', 'createdAt', 'updatedAt'],
  ),
};
