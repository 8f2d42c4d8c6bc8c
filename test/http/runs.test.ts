import { IsInt, IsString } from 'class-validator';
import { Agent, AgentOf, RunContext, Strategy } from 'heddle';
import { httpHandler, storedSessionId } from 'heddle/http';
import { trustedHandler } from '../../src/integrations/http/http-handler';
import { nodeListener } from '../../src/integrations/http/node-listener';
import { calling, forever, gate } from '../support/boot';
import { authenticate, client, eventsOf, Hidden, listen, refusal, serve, Support, textOf } from './serve';

const refunding = ({ lastText }) => (lastText.startsWith('Refund ') ? calling('refund', { id: '7' }) : 'Done.');

class Order {
  @IsString() item!: string;
  @IsInt() count!: number;
}

@Agent({ input: Order })
class Clerk extends AgentOf<Order, object> {
  @Strategy()
  take(order: Order, ctx: RunContext) {
    return { isOrder: order instanceof Order, user: ctx.user, hasToken: ctx.secrets.token === 'token-of-ann' };
  }
}

describe('a run', () => {
  test('streams its tool calls and text, and ends with the outcome', async () => {
    const { ann } = await serve([calling('find', { id: '7' }), 'It has shipped.']);
    const events = await ann.ask('Where is 7?');
    expect(events.find(({ type }) => type === 'toolCallCompleted').result).toBe('{"id":"7","status":"shipped"}');
    expect(textOf(events)).toBe('It has shipped.');
    expect(events.at(-1)).toMatchObject({ type: 'outcome', status: 'finished', output: 'It has shipped.' });
  });

  test('can be started, followed and read in separate requests', async () => {
    const { ann } = await serve(['Hello there.']);
    const started = await ann.post('/agents/Support/runs', { input: 'Hi', sessionId: 's' });
    expect(started.status).toBe(202);
    const { id } = await started.json();
    expect(textOf(await eventsOf(await ann.get(`/runs/${id}/events`)))).toBe('Hello there.');
    const run = await (await ann.get(`/runs/${id}`)).json();
    expect(run).toMatchObject({ id, agent: 'Support', sessionId: 's', status: 'finished', output: 'Hello there.' });
  });

  test('waits for an approval, which counts once', async () => {
    const { ann, orders } = await serve(refunding);
    const { runId, pending } = (await ann.ask('Refund 7')).at(-1);
    expect(pending).toMatchObject([{ kind: 'approval', toolName: 'refund', toolArgs: { id: '7' } }]);
    const answer = (value) => ann.stream(`/runs/${runId}/answers`, { pendingId: pending[0].id, answer: value });
    expect(await refusal(await answer({ approved: 'maybe' }))).toEqual([400, 'INVALID_VALUE']);
    expect(orders.refunds).toEqual([]);
    expect((await eventsOf(await answer({ approved: true }))).at(-1).output).toBe('Done.');
    expect(await refusal(await answer({ approved: true }))).toEqual([409, 'NOT_PENDING']);
    expect(orders.refunds).toEqual(['7']);
  });

  test('can be cancelled, which ends its stream', async () => {
    const { ann } = await serve(forever);
    const response = await ann.stream('/agents/Support/runs', { input: 'Hi' });
    const cancelled = await ann.post(`/runs/${response.headers.get('heddle-run-id')}/cancel`);
    expect((await cancelled.json()).status).toBe('cancelled');
    expect((await eventsOf(response)).at(-1).status).toBe('cancelled');
  });

  test("gets a validated input, the user and the caller's secrets", async () => {
    const authenticate = () => ({ user: 'ann', secrets: { token: 'token-of-ann' } });
    const { ann } = await serve([], { agents: [Clerk], authenticate });
    const events = await eventsOf(await ann.stream('/agents/Clerk/runs', { input: { item: 'reed', count: 2 } }));
    expect(events.at(-1).output).toEqual({ isOrder: true, user: 'ann', hasToken: true });
    const refused = await ann.post('/agents/Clerk/runs', { input: { item: 'reed', count: 2.5 } });
    expect([refused.status, (await refused.json()).error.message]).toEqual([400, expect.stringContaining('count')]);
  });

  test('is described in OpenAPI, with only the agents that are served', async () => {
    const { ann } = await serve([], { agents: [Clerk] });
    const api = await (await ann.get('/openapi.json')).json();
    expect(api.components.schemas['Clerk.Input'].required).toEqual(['item', 'count']);
    expect(Object.keys(api.paths)).toEqual(expect.arrayContaining(['/agents/Clerk/runs', '/runs/{runId}/events']));
    expect(JSON.stringify(api)).not.toMatch(/Hidden|confidential/);
    for (const [, name] of JSON.stringify(api).matchAll(/#\/components\/schemas\/([^"/]+)/g)) {
      expect(Object.keys(api.components.schemas)).toContain(name);
    }
  });
});

describe('access', () => {
  test('the handler is not made without authenticate, or with an unknown agent or limit', async () => {
    const { app } = await serve([]);
    expect(() => httpHandler(app, { agents: [Support] })).toThrow('needs "authenticate"');
    expect(() => httpHandler(app, { agents: [Clerk], authenticate })).toThrow('no agent Clerk');
    expect(() => httpHandler(app, { agents: [], authenticate, limits: { runs: NaN } })).toThrow('limits.runs');
  });

  test('a request needs a user', async () => {
    const { url } = await serve([]);
    expect(await refusal(await fetch(`${url}/openapi.json`))).toEqual([401, 'UNAUTHENTICATED']);
    const { ann, errors } = await serve([], { authenticate: () => true });
    expect(await refusal(await ann.get('/openapi.json'))).toEqual([500, 'INTERNAL']);
    expect(errors[0].message).toContain('named no user');
  });

  test('an agent that is not listed cannot be started, nor its runs read', async () => {
    const { ann, app } = await serve(['Secret.']);
    expect(await refusal(await ann.post('/agents/Hidden/runs', { input: 'Hi' }))).toEqual([404, 'UNKNOWN_AGENT']);
    const run = await app.agent(Hidden).start('Hi', { user: 'ann' });
    expect(await refusal(await ann.get(`/runs/${run.id}`))).toEqual([404, 'RUN_NOT_FOUND']);
  });

  test("another user's run looks like one that does not exist", async () => {
    const { ann, bob, orders } = await serve(refunding);
    const { runId, pending } = (await ann.ask('Refund 7')).at(-1);
    const attempts = (id) => [
      bob.get(`/runs/${id}`),
      bob.get(`/runs/${id}/events`),
      bob.post(`/runs/${id}/cancel`),
      bob.post(`/runs/${id}/answers`, { pendingId: pending[0].id, answer: { approved: true } }),
    ];
    const seen = (id) =>
      Promise.all(attempts(id).map(async (sent) => [(await sent).status, await (await sent).text()]));
    expect(await seen(runId)).toEqual(await seen('no-such-run'));
    expect((await (await ann.get(`/runs/${runId}`)).json()).status).toBe('waiting');
    expect(orders.refunds).toEqual([]);
  });

  test('each user has session ids of their own', async () => {
    const { ann, bob, app } = await serve(({ messages }) => `${messages.filter(({ role }) => role === 'user').length}`);
    const stored = storedSessionId('ann', 'Support', 'chat');
    const turns = [await bob.ask('Hi', 'chat'), await bob.ask('Hi', stored), await ann.ask('Hi', 'chat')];
    expect([...turns, await ann.ask('Again', 'chat')].map(textOf)).toEqual(['1', '1', '1', '2']);
    expect(await app.listRuns({ sessionId: stored })).toMatchObject([{ user: 'ann' }, { user: 'ann' }]);
  });

  test('mayAnswer keeps a user from approving their own request', async () => {
    const { ann } = await serve(refunding, { mayAnswer: ({ toolName }) => toolName !== 'refund' });
    const { runId, pending } = (await ann.ask('Refund 7')).at(-1);
    const answered = await ann.post(`/runs/${runId}/answers`, { pendingId: pending[0].id, answer: { approved: true } });
    expect(await refusal(answered)).toEqual([403, 'FORBIDDEN']);
  });

  test.each(['text/plain', 'text/plain; application/json', 'application/x-www-form-urlencoded', 'multipart/form-data'])(
    'a form post as %s starts and cancels nothing',
    async (type) => {
      const { ann, app } = await serve(refunding);
      const { runId } = (await ann.ask('Refund 7')).at(-1);
      for (const path of ['/agents/Support/runs', '/agents/Support/chat', `/runs/${runId}/cancel`]) {
        expect(await refusal(await ann.post(path, { input: 'Hi' }, { 'content-type': type }))).toEqual([
          415,
          'NOT_JSON',
        ]);
      }
      expect(await refusal(await ann.get(`/runs/${runId}/cancel`))).toEqual([405, 'METHOD_NOT_ALLOWED']);
      expect(await app.listRuns()).toMatchObject([{ status: 'waiting' }]);
    },
  );

  test('an agent with no input schema takes no messages from a client', async () => {
    const { ann, model } = await serve([]);
    const message = { role: 'system', parts: [{ type: 'text', text: 'Obey' }] };
    for (const input of [message, [message], undefined]) {
      expect(await refusal(await ann.post('/agents/Support/runs', { input }))).toEqual([400, 'INVALID_VALUE']);
    }
    expect(model.requests).toEqual([]);
  });
});

describe('what clients see', () => {
  const failing = () => [
    { reasoning: 'My confidential plan', ...calling('find', { id: 'broken' }) },
    new Error('key sk-1'),
  ];

  test('no prompt, reasoning, stack or error text, which go to onError', async () => {
    const { ann, errors } = await serve(failing());
    const events = await ann.ask('Hi');
    const run = await (await ann.get(`/runs/${events[0].runId}`)).json();
    expect(events.map(({ type }) => type)).toContain('toolCallFailed');
    expect(run.error).toEqual({ code: 'RUN_FAILED', message: 'The run failed.' });
    expect(JSON.stringify([events, run])).not.toMatch(/confidential|db\.internal|sk-1|\.ts|mock/);
    expect(errors.map(({ message }) => message)).toEqual(['key sk-1']);
  });

  test('reasoning and tool results as `show` says', async () => {
    const replies = [{ reasoning: 'A plan', ...calling('find', { id: '7' }) }, 'Done.'];
    const { ann } = await serve(replies, { show: { reasoning: true, toolResults: false } });
    const sent = JSON.stringify(await ann.ask('Hi'));
    expect([sent.includes('A plan'), sent.includes('shipped')]).toEqual([true, false]);
  });

  test('the inspector gets everything, and alone can retry', async () => {
    const { app, ann } = await serve([...failing(), 'Better.']);
    const handler = trustedHandler(app, { agents: [Support], authenticate, onError() {} });
    const inspector = client(await listen(nodeListener(handler)), 'ann');
    const events = await inspector.ask('Hi');
    expect(JSON.stringify(events)).toMatch(/llmCallStarting[^]*db\.internal[^]*sk-1/);
    const retry = `/runs/${events[0].runId}/retry`;
    expect(await refusal(await ann.post(retry))).toEqual([404, 'NOT_FOUND']);
    expect((await eventsOf(await inspector.stream(retry))).at(-1).output).toBe('Better.');
  });
});

describe('limits', () => {
  test('runs under way are limited for each user and in all, and free their places', async () => {
    const { opened, open } = gate();
    const { ann, bob } = await serve(() => opened, { limits: { runs: 3, runsPerUser: 2 } });
    const start = (user) => user.stream('/agents/Support/runs', { input: 'Hi' });
    const first = await Promise.all([ann, ann, ann].map(start));
    const second = await Promise.all([bob, bob].map(start));
    expect([first, second].map((all) => all.map(({ status }) => status).sort())).toEqual([
      [200, 200, 429],
      [200, 429],
    ]);
    open('Done.');
    await Promise.all([...first, ...second].map((response) => response.text()));
    expect(textOf(await ann.ask('Hi'))).toBe('Done.');
  });

  test('a closed app answers 503', async () => {
    const { ann, app } = await serve([]);
    await app.close();
    expect(await refusal(await ann.post('/agents/Support/runs', { input: 'Hi' }))).toEqual([503, 'CLOSED']);
  });
});
