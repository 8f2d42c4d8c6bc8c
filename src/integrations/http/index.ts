export type { Authenticate, Caller } from './authenticate';
export { storedSessionId } from './client-session';
export { httpHandler } from './http-handler';
export { nodeListener, nodeRequest } from './node-listener';
export type { HttpHandler, HttpLimits, HttpOptions } from './options';
