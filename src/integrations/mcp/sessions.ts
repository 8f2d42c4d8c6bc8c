import { randomUUID } from 'node:crypto';
import type {
  McpHandlerRequestOptions,
  Server,
  WebStandardStreamableHTTPServerTransport as Transport,
} from '@modelcontextprotocol/server';
import { HttpError } from '../http/http-error';
import { loadServerSdk } from './server-factory';

const IDLE_MS = 3_600_000;
const MAX_PER_USER = 100;
const MAX_SESSIONS = 10_000;

interface Session {
  readonly user: string;
  readonly transport: Transport;
  readonly idle: NodeJS.Timeout;
}

/** The sessions of clients on the 2025 protocol, who need one to be asked anything or to cancel a call. */
export class Sessions {
  /** The least recently used come first. */
  private readonly byId = new Map<string, Session>();

  constructor(private readonly createServer: () => Server) {}

  async handle(request: Request, user: string, options: McpHandlerRequestOptions): Promise<Response> {
    const id = request.headers.get('mcp-session-id');
    if (id === null) return (await this.open(user)).handleRequest(request, options);
    const session = this.byId.get(id);
    if (session?.user !== user)
      throw new HttpError(404, 'NO_SESSION', 'You have no session with this id. Initialize again.');
    this.byId.delete(id);
    this.byId.set(id, session);
    session.idle.refresh();
    return session.transport.handleRequest(request, options);
  }

  /** The transport is kept only if the request turns out to be a valid `initialize`. */
  private async open(user: string): Promise<Transport> {
    const { WebStandardStreamableHTTPServerTransport } = await loadServerSdk();
    const transport: Transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => {
        this.makeRoom(user);
        this.byId.set(id, { user, transport, idle: setTimeout(() => this.end(id), IDLE_MS).unref() });
      },
      onsessionclosed: (id) => void this.forget(id),
    });
    await this.createServer().connect(transport);
    return transport;
  }

  private makeRoom(user: string): void {
    const own = [...this.byId.keys()].filter((id) => this.byId.get(id)!.user === user);
    if (own.length >= MAX_PER_USER) this.end(own[0]);
    else if (this.byId.size >= MAX_SESSIONS) this.end(this.byId.keys().next().value!);
  }

  private end(id: string): void {
    this.forget(id)
      ?.transport.close()
      .catch(() => {});
  }

  private forget(id: string): Session | undefined {
    const session = this.byId.get(id);
    clearTimeout(session?.idle);
    this.byId.delete(id);
    return session;
  }
}
