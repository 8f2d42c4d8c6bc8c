import type { JsonSchema } from '../schema/schema';

/** Something that a waiting run needs from a person. */
export interface Pending {
  readonly id: string;
  readonly kind: 'approval' | 'question';
  /** For an approval: the call, as the tool events name it. */
  readonly toolCallId?: string;
  readonly toolName?: string;
  readonly toolArgs?: Record<string, unknown>;
  readonly question?: string;
  /** What an answer must look like. */
  readonly schema: JsonSchema;
  /** Why the last answer to this question was turned down. */
  readonly problem?: string;
  /** Epoch milliseconds. */
  readonly expiresAt?: number;
}

/** The answer to a pending approval. The model sees the `reason` for a denial. */
export interface Approval {
  readonly approved: boolean;
  readonly reason?: string;
}
