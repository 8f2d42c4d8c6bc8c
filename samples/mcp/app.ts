import { Agent, Injectable, Module } from 'heddle';
import { McpTools } from 'heddle/mcp';

/** The tools of the MCP server in server.ts. Any other server's command or URL would do as well. */
@Injectable()
export class Library extends McpTools {
  constructor() {
    super({
      command: process.execPath,
      args: ['-r', '../../scripts/register.cjs', 'server.ts'],
      cwd: __dirname,
      approval: ['borrow'],
    });
  }
}

@Agent({ systemPrompt: 'You find and borrow books for a reader.', tools: [Library] })
export class Librarian {}

@Module({ providers: [Library], agents: [Librarian] })
export class AppModule {}
