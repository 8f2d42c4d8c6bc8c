import { Type } from 'class-transformer';
import { IsOptional, IsString, ValidateNested } from 'class-validator';
import fc from 'fast-check';
import { Agent, Strategy } from 'heddle';
import { z } from 'zod';
import { calling } from '../support/boot';
import { refusal, serve } from './serve';

class Tree {
  @IsString() name!: string;
  @IsOptional() @ValidateNested({ each: true }) @Type(() => Tree) children?: Tree[];
}

@Agent({ input: Tree })
class Forester {
  @Strategy() echo(input) {
    return input;
  }
}

@Agent({ input: z.record(z.string(), z.unknown()) })
class Lenient {
  @Strategy() echo(input) {
    return input;
  }
}

const numRuns = Number(process.env.FUZZ_RUNS ?? 400);
const key = fc.constantFrom(
  ...'input sessionId name children id messages parts role type text pendingId answer approved approval'.split(' '),
  ...'__proto__ constructor prototype toString toJSON then length polluted $ $type $ref'.split(' '),
);
const word = fc.constantFrom('user', 'assistant', 'system', 'text', 'file', 'approval-responded', '', '\0', '\ud800');
const literal = fc.oneof(
  fc.constantFrom('null', 'true', '1e999', '-0', '7'),
  fc.oneof(word, key).map((text) => JSON.stringify(text)),
);
// As text, because an object could hold neither a repeated key nor 1e999.
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    literal,
    fc.array(tie('json'), { maxLength: 3 }).map((items) => `[${items}]`),
    fc
      .array(fc.tuple(key, tie('json')), { maxLength: 4 })
      .map((fields) => `{${fields.map(([k, v]) => `"${k}":${v}`)}}`),
  ),
}));

/** Valid bodies with a hole at each `@`. */
const templates = (runId, pendingId) => [
  ['/agents/Support/runs', '@'],
  ['/agents/Support/runs', '{"input":@,"sessionId":@}'],
  ['/agents/Forester/runs', '{"input":{"name":"a","__proto__":@,"children":[{"name":"b","constructor":@}]}}'],
  ['/agents/Forester/runs', '{"input":@}'],
  ['/agents/Lenient/runs', '{"input":{"a":@,"__proto__":@}}'],
  ['/agents/Support/chat', '{"id":@,"messages":[@]}'],
  ['/agents/Support/chat', '{"id":"new","messages":[@,{"role":"user","parts":[@,{"type":"text","text":@}]}]}'],
  [
    '/agents/Support/chat',
    `{"id":"chat","messages":[{"role":"assistant","parts":[{"state":"approval-responded","approval":@}]}]}`,
  ],
  [`/runs/${runId}/answers`, `{"pendingId":@,"answer":{"approved":true}}`],
  [`/runs/${runId}/answers`, `{"pendingId":"${pendingId}","answer":{"__proto__":{"approved":true},"reason":@}}`],
];

test('any body gets a result or a typed refusal, approves nothing and pollutes nothing', async () => {
  const replies = ({ lastText }) => (lastText === 'Refund' ? calling('refund', { id: '7' }) : 'Done.');
  const { ann, handler, errors, orders } = await serve(replies, { agents: [Forester, Lenient] });
  const { runId, pending } = (await ann.ask('Refund', 'chat')).at(-1);
  const prototypes = () => [Object, Array, Function, Tree].map(({ prototype }) => Reflect.ownKeys(prototype));
  const before = prototypes();
  const statuses = new Set();
  const headers = { 'x-user': 'ann', 'content-type': 'application/json', accept: 'text/event-stream' };

  const damage = fc.option(fc.tuple(fc.nat(), fc.uint8Array({ maxLength: 3 })), { freq: 2 });
  const template = fc.constantFrom(...templates(runId, pending[0].id));
  const holds = fc.asyncProperty(template, fc.tuple(json, json, json), damage, async ([path, text], values, cut) => {
    let hole = 0;
    const whole = Buffer.from(text.replace(/@/g, () => values[hole++]));
    const at = cut && cut[0] % whole.length;
    const body = cut ? Buffer.concat([whole.subarray(0, at), cut[1], whole.subarray(at + 1)]) : whole;
    const response = await handler(new Request(`http://localhost${path}`, { method: 'POST', headers, body }));
    statuses.add(response.status);
    if (response.ok) expect(await response.text()).toMatch(/"status":"finished"|"type":"finish"/);
    else expect((await refusal(response))[1]).toMatch(/^(BAD_REQUEST|INVALID_VALUE|NOT_PENDING)$/);
  });
  await fc.assert(holds, { seed: 7, numRuns, timeout: 5000 });
  expect([...statuses].sort()).toEqual([200, 400, 409]);
  expect([errors, orders.refunds, prototypes()]).toEqual([[], [], before]);
}, 600_000);

test('nesting is counted outside strings only, and refused past the limit', async () => {
  const { ann } = await serve(() => 'Done.', { agents: [Lenient] });
  const nested = (depth) =>
    ann.post('/agents/Lenient/runs', `{"input":{"a":${'['.repeat(depth - 2)}${']'.repeat(depth - 2)}}}`);
  expect((await nested(64)).status).toBe(202);
  for (const depth of [65, 1_000_000]) expect(await refusal(await nested(depth))).toEqual([400, 'BAD_REQUEST']);
  expect((await ann.post('/agents/Support/runs', { input: '\\"[{'.repeat(1000) })).status).toBe(202);
});

test('a body with a great many mistakes gets a short refusal', async () => {
  const { ann } = await serve([], { agents: [Forester] });
  const response = await ann.post('/agents/Forester/runs', { input: { name: 'a', children: Array(20_000).fill({}) } });
  expect([response.status, (await response.text()).length < 5000]).toEqual([400, true]);
});
