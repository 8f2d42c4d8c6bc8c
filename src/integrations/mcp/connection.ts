import type { AuthProvider, Client, OAuthClientProvider, Transport } from '@modelcontextprotocol/client';
import { HeddleError } from '../../errors/heddle-error';
import { toError } from '../../errors/to-error';
import { credentialsOf, redact } from '../../providers/http/redact';
import { loadPeer } from '../sql/load-peer';

/** A server that runs as a child process. */
export interface StdioServer {
  readonly command: string;
  readonly args?: readonly string[];
  /** The child gets these, and of this process's environment only a few basics such as `PATH` and `HOME`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly cwd?: string;
}

/** A server that speaks Streamable HTTP. */
export interface HttpServer {
  readonly url: string | URL;
  readonly headers?: Readonly<Record<string, string>>;
  /** For tokens that change: `{ token }`, or one of the MCP SDK's OAuth providers. */
  readonly authProvider?: AuthProvider | OAuthClientProvider;
}

interface Link {
  readonly client: Client;
  readonly transport: Transport & { terminateSession?(): Promise<void> };
  requests: number;
}

const GOODBYE_MS = 1000;
const NOT_REPEATED = 'The request was not repeated, and may have taken effect.';

const loadSdk = () =>
  loadPeer('McpTools', '@modelcontextprotocol/client', () => import('@modelcontextprotocol/client'));

/** The link to one server. It is made on first use, and made again by the first request after it is lost. */
export class Connection {
  /** Leaves out arguments, credentials and the query, where keys are often put. */
  readonly label: string;
  private current?: Promise<Link>;
  private readonly links = new Set<Link>();
  private closed = false;
  /** The last one that the `authProvider` gave. */
  private token = '';

  constructor(
    private readonly server: StdioServer | HttpServer,
    private readonly timeoutMs: number,
  ) {
    this.label = `the MCP server ${'url' in server ? `at ${new URL(server.url).origin}` : `"${server.command}"`}`;
  }

  /** Sends one request. It is sent again only if the server turned it away unread, having forgotten the session. */
  async use<T>(send: (client: Client) => Promise<T>, signal?: AbortSignal, renewed = false): Promise<T> {
    const opening = (this.current ??= this.open());
    const retire = (): void => {
      if (this.current === opening) this.current = undefined;
    };
    const link = await opening.catch((error: unknown) => {
      retire();
      throw error;
    });
    if (!link.client.transport) {
      retire();
      if (!renewed) return this.use(send, signal, true);
    }
    link.requests++;
    try {
      return await send(link.client);
    } catch (thrown) {
      const { ProtocolError, SdkError, SdkErrorCode, SdkHttpError } = await loadSdk();
      if (signal?.aborted || thrown instanceof ProtocolError) throw thrown;
      // A new link loses what the server keeps for this one, such as an open browser, so a sound one is kept.
      const passing = thrown instanceof SdkHttpError && [429, 502, 503, 504].includes(thrown.status);
      const unreadable = thrown instanceof SdkError && thrown.code === SdkErrorCode.InvalidResult;
      if (!link.client.transport || ('url' in this.server && !passing && !unreadable)) retire();
      const refusedPost = thrown instanceof SdkHttpError && thrown.code === SdkErrorCode.ClientHttpNotImplemented;
      const forgotten = refusedPost && thrown.status === 404 && link.transport.sessionId !== undefined;
      if (forgotten && !renewed) return await this.use(send, signal, true);
      const message = `No usable answer came from ${this.label} (${this.reasonOf(thrown)}). ${NOT_REPEATED}`;
      throw new HeddleError('MCP_CONNECTION', message);
    } finally {
      // A retired link is left open for the other requests that are on it.
      if (--link.requests === 0 && this.current !== opening) void this.drop(link);
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    this.current = undefined;
    await Promise.all([...this.links].map((link) => this.drop(link)));
  }

  /** Probing for the protocol version starts a stdio server twice, so it is asked the older way first. */
  private async open(mode: 'auto' | 'legacy' = 'url' in this.server ? 'auto' : 'legacy'): Promise<Link> {
    const { Client, UnsupportedProtocolVersionError } = await loadSdk();
    const transport = await transportFor(this.server, (token) => (this.token = token));
    if (this.closed) throw new HeddleError('MCP_CONNECTION', `The connection to ${this.label} has been closed.`);
    const client = new Client({ name: 'heddle', version: '1' }, { versionNegotiation: { mode } });
    const link = { client, transport, requests: 0 };
    this.links.add(link);
    try {
      await client.connect(transport, { timeout: this.timeoutMs });
      client.onclose = () => link.requests === 0 && this.links.delete(link);
      return link;
    } catch (cause) {
      await this.drop(link);
      if (mode === 'legacy' && cause instanceof UnsupportedProtocolVersionError) return this.open('auto');
      const check =
        'url' in this.server ? '"url" and the credentials' : '"command", "args" and what it wrote to stderr';
      const message = `Could not connect to ${this.label} (${this.reasonOf(cause)}). Check ${check}.`;
      throw new HeddleError('MCP_CONNECTION', message);
    }
  }

  /** It may quote the credentials, so it is cleaned, and is not attached as a cause. */
  private reasonOf(thrown: unknown): string {
    const { message, cause } = toError(thrown);
    const code = (cause as { code?: unknown } | undefined)?.code;
    const credentials = 'url' in this.server ? credentialsOf(this.server.url, this.server.headers) : [];
    const clean = redact(message, [...credentials, this.token]);
    return `${clean.slice(0, 300)}${typeof code === 'string' ? `: ${code}` : ''}`;
  }

  private async drop(link: Link): Promise<void> {
    const { client, transport } = link;
    const giveUp = setTimeout(() => void transport.close(), GOODBYE_MS);
    await transport.terminateSession?.().catch(() => {});
    clearTimeout(giveUp);
    await transport.close().catch(() => {});
    await client.close().catch(() => {});
    this.links.delete(link);
  }
}

async function transportFor(server: StdioServer | HttpServer, sending: (token: string) => void): Promise<Transport> {
  if ('url' in server) {
    const { StreamableHTTPClientTransport } = await loadSdk();
    const { url, headers, authProvider } = server;
    const noting = (to: string | URL, init?: RequestInit): Promise<Response> => {
      const token = /^Bearer (.+)/.exec(new Headers(init?.headers).get('authorization') ?? '')?.[1];
      if (token) sending(token);
      return fetch(to, init);
    };
    const options = { requestInit: { headers }, authProvider, fetch: authProvider && noting };
    return failingLostCalls(new StreamableHTTPClientTransport(new URL(url), options));
  }
  const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
  const { command, args = [], env = {}, cwd } = server;
  const given = Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);
  const transport = new StdioClientTransport({ command, args: [...args], env: Object.fromEntries(given), cwd });
  // The SDK starts closing by itself when a handshake fails, and a second close would not wait for the child to end.
  const close = transport.close.bind(transport);
  let closing: Promise<void> | undefined;
  transport.close = () => (closing ??= close());
  return transport;
}

/** The SDK leaves a call waiting when its stream ends for good. It ignores this error for one that was answered. */
function failingLostCalls(transport: Transport): Transport {
  const send = transport.send.bind(transport);
  const error = { code: -32000, message: `The connection was lost before the answer came. ${NOT_REPEATED}` };
  transport.send = (message, options) => {
    if (!('id' in message && 'method' in message) || message.method !== 'tools/call') return send(message, options);
    const onRequestStreamEnd = (): void => {
      options?.onRequestStreamEnd?.();
      setImmediate(() => transport.onmessage?.({ jsonrpc: '2.0', id: message.id, error }));
    };
    return send(message, { ...options, onRequestStreamEnd });
  };
  return transport;
}
