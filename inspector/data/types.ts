import type { AppView as Parts } from '../../src/cli/views/app-view';
import type { RunView } from '../../src/cli/views/run-view';
import type { StepView } from '../../src/cli/views/step-view';

// The page takes only types from the library, so none of its code is bundled.
export type { AgentView, ToolView } from '../../src/cli/views/app-view';
export type { RunRow } from '../../src/cli/views/run-view';
export type { Message, Part } from '../../src/llm/message';
export type { Reply } from '../../src/llm/reply';
export type { Usage } from '../../src/llm/usage';
export type { RunEvent } from '../../src/runtime/events';
export type { Pending } from '../../src/runtime/pending';
export type { JsonSchema } from '../../src/schema/schema';
export type { GraphInfo, NodeInfo } from '../../src/strategies/graph/graph';
export type { StepView };

/** `user` is whom the page's runs belong to. */
export type AppView = Parts & { readonly user: string };

export type RunDetail = RunView<readonly StepView[]>;
