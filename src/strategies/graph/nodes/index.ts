import { ask } from './ask';
import { choose } from './choose';
import { compressHistory } from './compress-history';
import { appendToPrompt, callTool, executeTools, requestLLM, requestStructured, sendToolResults } from './model-nodes';
import { agent, subgraph } from './nested';
import { forEach, parallel } from './parallel';
import { retryWithFeedback } from './retry-with-feedback';
import { task } from './task';
import { judge, moderate, verify } from './verdicts';

/** The predefined nodes. Each goes in a property with `@Node()`, or is a branch of another. */
export const nodes = {
  requestLLM,
  requestStructured,
  executeTools,
  callTool,
  sendToolResults,
  appendToPrompt,
  compressHistory,
  choose,
  judge,
  moderate,
  ask,
  subgraph,
  agent,
  task,
  verify,
  retryWithFeedback,
  parallel,
  forEach,
};
