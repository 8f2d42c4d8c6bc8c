import { isOver, type RunRecord } from '../../../journal/run-record';
import type { Pending } from '../../../runtime/pending';
import { pendingOf } from '../../../runtime/runs/outcome';
import { checkSessionId } from '../client-session';
import { HttpError, notPending, toHttpError } from '../http-error';
import { nestsDeeper } from '../read-json';
import type { Call, Route } from '../route';
import { type Source, streamTape } from '../stream-tape';
import { type ChatRequest, readChatRequest } from './chat-request';
import { UiMessageFormat } from './ui-message-format';

export const CHAT_ROUTES: readonly Route[] = [
  { method: 'POST', path: '/agents/*/chat', handle: send },
  { method: 'GET', path: '/agents/*/chat/*/stream', handle: resume },
];

const MOVED_ON = { approved: false, reason: 'The user sent a new message instead. Do not try again.' };
const MAX_DENIALS = 3;

async function send(call: Call): Promise<Response> {
  const agent = call.gateway.agent(call.params[0]);
  const chat = readChatRequest(call.body);
  const waiting = await call.gateway.inSession(call.caller, agent, chat.chatId, 'waiting');
  if (chat.text === undefined) {
    const source = await approve(call, chat, waiting);
    return streamTape(source, new UiMessageFormat(source.runId, undefined, chat.shownCalls));
  }
  const question = waiting && pendingOf(waiting).find(({ kind }) => kind === 'question');
  if (waiting && question) {
    const source = await call.gateway.answer(call.caller, waiting, question.id, answerIn(call, chat.text, question));
    return streamTape(source, new UiMessageFormat(source.runId, undefined));
  }
  if (waiting) await moveOn(call, waiting.id);
  const previous = await call.gateway.inSession(call.caller, agent, chat.chatId);
  const source = await call.gateway.start(call.caller, agent, chat.text, chat.chatId);
  if (previous && !isOver(previous.status)) {
    // After stop() the last reply is still under way, and nobody would see what it goes on to ask.
    const rested = call.gateway.follow(previous, 0).tape?.turn ?? Promise.resolve();
    rested.then(() => moveOn(call, previous.id)).catch((error) => toHttpError(error, call.gateway.report));
  }
  return streamTape(source, new UiMessageFormat(source.runId, source.runId));
}

/** Sends the whole reply again, unless it is over and a client has had its end. */
async function resume({ gateway, caller, params }: Call): Promise<Response> {
  const run = await gateway.inSession(caller, gateway.agent(params[0]), checkSessionId(params[1], 'id'));
  const source = run && gateway.follow(run, 0);
  if (!source || (isOver(run.status) && (source.tape?.delivered ?? true))) return new Response(null, { status: 204 });
  return streamTape(source, new UiMessageFormat(run.id, run.id));
}

/** Only the verdict is the client's. The call and its arguments are those that the run stored. */
async function approve({ gateway, caller }: Call, chat: ChatRequest, waiting: RunRecord | undefined): Promise<Source> {
  let first: Source | undefined;
  for (const { id, kind } of waiting ? pendingOf(waiting) : []) {
    if (kind !== 'approval' || !chat.approvals.has(id)) continue;
    const source = await gateway.answer(caller, waiting!, id, chat.approvals.get(id));
    first ??= source;
  }
  if (!first) throw notPending();
  return first;
}

/** A new message would wait for ever behind an ignored approval. Denying it keeps that turn in the conversation. */
async function moveOn({ gateway, caller }: Call, runId: string): Promise<void> {
  for (let round = 0; ; round++) {
    const waiting = await gateway.find(caller, runId);
    if (waiting.status !== 'waiting') return;
    const pending = pendingOf(waiting);
    for (const item of pending) {
      if (await gateway.mayAnswer(caller, item)) continue;
      throw new HttpError(409, 'SESSION_WAITING', 'This chat is waiting for someone else to answer.');
    }
    if (round >= MAX_DENIALS || pending.some(({ kind }) => kind !== 'approval')) return gateway.cancel(waiting);
    let last: Source | undefined;
    for (const { id } of pending) last = await gateway.answer(caller, waiting, id, MOVED_ON);
    await last?.tape?.turn;
  }
}

/** The text itself, or its JSON for a question that wants something other than a string. */
function answerIn({ gateway }: Call, text: string, { schema }: Pending): unknown {
  if (schema.type === 'string' || nestsDeeper(text, gateway.limits.bodyDepth)) return text;
  try {
    return JSON.parse(text) as unknown;
  } catch {
    return text;
  }
}
