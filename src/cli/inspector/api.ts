import type { HeddleApp } from '../../app/heddle-app';
import { HeddleError } from '../../errors/heddle-error';
import { toError } from '../../errors/to-error';
import { badRequest, HttpError, jsonResponse } from '../../integrations/http/http-error';
import { trustedHandler } from '../../integrations/http/http-handler';
import type { HttpHandler } from '../../integrations/http/options';
import { readJson } from '../../integrations/http/read-json';
import { isObject } from '../../schema/values';
import { agentsOf } from '../load/use-app';
import { note } from '../terminal/output';
import { viewApp } from '../views/app-view';
import { listRuns, STATUSES, viewRun } from '../views/run-view';
import { changesOf, viewSteps } from '../views/step-view';

/** Events say why a plan was dropped, which the journal does not. The handler bounds them by size too. */
const REPLAY_MS = 24 * 3600 * 1000;

type Read = (request: Request, ...params: string[]) => unknown;

/** What the page reads, under /api/inspect. Starting, following, answering and the like are heddle/http's routes. */
export function inspectorApi(app: HeddleApp, user: string): HttpHandler {
  const runs = trustedHandler(app, {
    agents: agentsOf(app).map(({ type }) => type),
    authenticate: () => user,
    basePath: '/api',
    limits: { replayMs: REPLAY_MS },
    onError: (error) => note(error.stack ?? error.message, 'red'),
  });
  const routes: [RegExp, Read][] = [
    [/^GET \/app$/, () => ({ ...viewApp(app), user })],
    [/^GET \/runs$/, (request) => list(app, new URL(request.url).searchParams)],
    [/^GET \/runs\/([\w-]+)$/, (_, id) => viewRun(app, id).then((run) => ({ ...run, steps: viewSteps(run.steps) }))],
    [/^GET \/runs\/([\w-]+)\/steps\/([^/]+)$/, (_, id, stepId) => step(app, id, stepId)],
    [/^POST \/runs\/([\w-]+)\/fork$/, (request, id) => fork(app, id, request)],
  ];

  return async (request) => {
    const [, path] = /^\/api\/inspect(\/.*)$/.exec(new URL(request.url).pathname) ?? [];
    for (const [pattern, read] of routes) {
      const match = pattern.exec(`${request.method} ${path}`);
      if (!match) continue;
      try {
        return jsonResponse(await read(request, ...match.slice(1)));
      } catch (error) {
        throw shown(toError(error));
      }
    }
    return runs(request);
  };
}

function list(app: HeddleApp, query: URLSearchParams): unknown {
  const [agent, sessionId, before] = ['agent', 'session', 'before'].map((name) => query.get(name) || undefined);
  return listRuns(app, { agent, sessionId, before, status: STATUSES.find((each) => each === query.get('status')) });
}

async function step(app: HeddleApp, runId: string, stepId: string): Promise<unknown> {
  const found = (await viewRun(app, runId)).steps.find(({ id }) => id === stepId);
  if (!found) throw new HttpError(404, 'STEP_NOT_FOUND', 'The run has no such step.');
  const { input, value, error } = found;
  return { input, value: changesOf(found)?.join('\n') ?? value, error: error && (error.stack ?? error.message) };
}

async function fork(app: HeddleApp, runId: string, request: Request): Promise<unknown> {
  const body = await readJson(request);
  if (!isObject(body) || typeof body.from !== 'string') throw badRequest('"from" must be the id of a step.');
  const { id } = await (await app.findRun(runId)).fork({ from: body.from });
  return { id };
}

/** Whoever has the token is the developer, who is better served by the real message. */
function shown(error: Error): HttpError {
  if (error instanceof HttpError) return error;
  if (!(error instanceof HeddleError)) return new HttpError(500, 'INTERNAL', error.message);
  return new HttpError(error.code.endsWith('NOT_FOUND') ? 404 : 409, error.code, error.message);
}
