import type { ToolSpec } from '../llm/model';
import type { ToolDefinition } from './tool-definition';

/** The tools on offer. It never changes, so its `specs` can be converted for a provider once. */
export class ToolRegistry<Context> {
  readonly specs: readonly ToolSpec[];
  private readonly byName: Map<string, ToolDefinition<Context>>;

  constructor(readonly all: readonly ToolDefinition<Context>[] = []) {
    this.specs = all.map((tool) => tool.spec);
    this.byName = new Map(all.map((tool) => [tool.spec.name, tool]));
  }

  get(name: string): ToolDefinition<Context> | undefined {
    return this.byName.get(name);
  }

  /** A sentence that lists them, for errors. */
  describe(): string {
    return this.all.length === 0
      ? 'No tools are on offer.'
      : `The tools on offer are: ${[...this.byName.keys()].join(', ')}.`;
  }
}
