import { type HttpError, jsonResponse } from '../http/http-error';

/** An HTTP refusal with a body that JSON-RPC clients can read. */
export function rpcRefusal({ status, message, headers }: HttpError): Response {
  const challenge: Record<string, string> = status === 401 ? { 'www-authenticate': 'Bearer' } : {};
  const error = { code: status >= 500 ? -32603 : -32600, message };
  return jsonResponse({ jsonrpc: '2.0', id: null, error }, status, { ...challenge, ...headers });
}
