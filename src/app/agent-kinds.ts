import type { AgentKind } from './assembly';
import { functionalKind } from './functional-kind';

/** The kinds that an agent's members can make it. With none it is a basic agent. */
export const AGENT_KINDS: readonly AgentKind[] = [
  functionalKind,
];
