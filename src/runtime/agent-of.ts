/** Gives an agent its input and output types. It has no behaviour. */
export abstract class AgentOf<Input, Output> {
  declare readonly '~types'?: { readonly input: Input; readonly output: Output };
}

export type InputOf<Agent> = '~types' extends keyof Agent
  ? Agent extends AgentOf<infer Input, unknown>
    ? Input
    : string
  : string;

export type OutputOf<Agent> = '~types' extends keyof Agent
  ? Agent extends AgentOf<unknown, infer Output>
    ? Output
    : string
  : string;
