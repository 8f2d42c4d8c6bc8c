import { invalidOption } from '../../errors/invalid-option';
import type { RuntimeTool } from '../../runtime/agent-definition';
import type { RunContext } from '../../runtime/run-context';
import type { ToolProvider } from '../../runtime/tool';
import type { Arguments, ToolSettings } from '../../tools/tool-definition';
import { loadPeer } from '../sql/load-peer';

export type Headers = Readonly<Record<string, string>>;

export interface A2aAgentOptions extends Pick<
  ToolSettings<Arguments, RunContext>,
  'approval' | 'approvalTimeoutMs' | 'timeoutMs' | 'maxResultLength'
> {
  /** The address that the agent's card is under, or that of the card itself. */
  readonly url: string | URL;
  /** They go to the origin of `url` alone. A function gives each run its own, and is not used for the card. */
  readonly headers?: Headers | ((ctx: RunContext) => Headers | Promise<Headers>);
  /** The tool's, in place of the card's. */
  readonly name?: string;
  readonly description?: string;
}

/** A remote A2A agent as a tool. Extend it or provide an instance, and list that provider in `tools`. */
export class A2aAgent implements ToolProvider {
  readonly #options: A2aAgentOptions;

  constructor(options: A2aAgentOptions) {
    const url = String(options?.url);
    if (!/^https?:/.test(url) || !URL.canParse(url))
      throw invalidOption('A2aAgent needs the http(s) "url" of an agent.');
    this.#options = options;
  }

  async listTools(): Promise<RuntimeTool[]> {
    // The SDK does not load in jest, where an app that overrides this provider must still be able to import it.
    const { remoteTool } = await loadPeer('A2aAgent', '@a2a-js/sdk', () => import('./remote-tool'));
    return [await remoteTool(this.#options)];
  }
}
