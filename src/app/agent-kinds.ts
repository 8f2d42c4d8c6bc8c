import type { AgentKind } from './assembly';
import { functionalKind } from './functional-kind';
import { graphKind } from './graph/graph-kind';
import { goapKind } from './planner/goap-kind';

/** The kinds that an agent's members can make it. With none it is a basic agent. */
export const AGENT_KINDS: readonly AgentKind[] = [functionalKind, graphKind, goapKind];
