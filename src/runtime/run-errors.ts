import { StoreError } from '../journal/store-errors';
import { ToolChoiceError } from '../llm/generate';
import { ModelError } from '../llm/model-error';
import type { Class } from '../schema/schema';
import { AskExpiredError } from './ask';
import { CompressionError } from './compression/types';
import {
  DivergenceError,
  InterruptedError,
  MaxIterationsError,
  RunCancelledError,
  RunWaitingError,
  TimeoutError,
} from './errors';
import { StructuredOutputError } from './request-structured';

/** The errors that a run can meet. The codec knows them, so `instanceof` holds on replay and in other processes. */
export const RUN_ERRORS: readonly Class[] = [
  AskExpiredError,
  CompressionError,
  DivergenceError,
  InterruptedError,
  MaxIterationsError,
  ModelError,
  RunCancelledError,
  RunWaitingError,
  StoreError,
  StructuredOutputError,
  TimeoutError,
  ToolChoiceError,
];
