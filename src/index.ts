/// <reference types="node" preserve="true" />
import 'reflect-metadata';

export { Heddle } from './heddle';

export { HeddleError } from './errors/heddle-error';
export { type Problem, StartupError } from './errors/startup-error';

export { CodecError } from './schema/codec-error';
export type { DescriptionOptions } from './schema/descriptions';
export type { Described, Issue, JsonSchema, SchemaSource } from './schema/schema';
export { SchemaError } from './schema/schema-error';

export type { Embedder } from './llm/embedder';
export { ToolChoiceError } from './llm/generate';
export { audio, file, image } from './llm/media';
export {
  assistantMessage,
  type Message,
  type Part,
  systemMessage,
  textOf,
  type ToolCall,
  toolMessage,
  type ToolResult,
  userMessage,
} from './llm/message';
export type { Capabilities, Delta, Model, ModelParams, ModelRequest, ModelResponse, ToolChoice } from './llm/model';
export { ModelError } from './llm/model-error';
export type { Moderation, Moderator } from './llm/moderator';
export type { Choice, Reply } from './llm/reply';
export type { Usage } from './llm/usage';

export { Clock } from './journal/clock';
export type { Entry } from './journal/entry';
export { memoryStore } from './journal/memory-store';
export type { RunRecord, RunStatus } from './journal/run-record';
export type { Secrets } from './journal/secrets';
export type { Claim, Dispatcher, RunFilter, Store } from './journal/store';
export { FencedError, RunNotFoundError, SessionOwnerError, StoreError } from './journal/store-errors';

export type { UndoContext } from './tools/tool-definition';

export { AgentOf } from './runtime/agent-of';
export { AskExpiredError } from './runtime/ask';
export { compression } from './runtime/compression/strategies';
export { type Compression, CompressionError, type Compressor, type CompressOptions } from './runtime/compression/types';
export {
  DivergenceError,
  InterruptedError,
  MaxIterationsError,
  RunCancelledError,
  RunWaitingError,
  TimeoutError,
} from './runtime/errors';
export type { EventOf, EventType, RunEvent } from './runtime/events';
export type { Feature, FeatureHost, ModelCall, NextAgent, NextModel, NextTool } from './runtime/feature';
export type { Approval, Pending } from './runtime/pending';
export type { RequestOptions } from './runtime/request-model';
export { StructuredOutputError } from './runtime/request-structured';
export { RunContext } from './runtime/run-context';
export { AgentRef } from './runtime/runs/agent-ref';
export type { Outcome } from './runtime/runs/outcome';
export type { Rollback } from './runtime/runs/rollback';
export type { RolledBackCall } from './runtime/runs/rollback-plan';
export { Run } from './runtime/runs/run';
export type { RunOptions } from './runtime/runs/run-options';
export { SecretsResolver } from './runtime/runs/secrets-resolver';
export type { Step } from './runtime/runs/steps';
export { NotPendingError } from './runtime/runs/transitions';
export { tool, type ToolProvider } from './runtime/tool';

export { chat } from './strategies/chat';
export { onInstanceOf, onText, onToolCall, onToolCalls, onToolFailure, onToolSuccess } from './strategies/graph/edges';
export { NoBranchError, NoEdgeError, RejectedError } from './strategies/graph/errors';
export type { GraphEventFields } from './strategies/graph/events';
export { type EdgeInfo, FINISH } from './strategies/graph/graph';
export type { GraphNode } from './strategies/graph/graph-node';
export { nodes } from './strategies/graph/nodes';
export type { ParallelNode } from './strategies/graph/nodes/parallel';
export type { Judgement } from './strategies/graph/nodes/verdicts';
export { SubgraphOf } from './strategies/graph/subgraph';
export type { GoalPlan } from './strategies/planner/goap/choose-plan';
export { goapPlan } from './strategies/planner/goap/goap-plan';
export { NoPlanError } from './strategies/planner/goap/no-plan-error';
export type { Plan, PlanAction, PlanGoal, PlanProblem, SearchLimits } from './strategies/planner/goap/problem';
export { llmPlanner, type LlmPlannerOptions } from './strategies/planner/llm/llm-planner';
export { planToMermaid } from './strategies/planner/plan-to-mermaid';
export { planner, type Planner } from './strategies/planner/planner';
export type { PlannerEvents } from './strategies/planner/planner-events';
export type { PlanProgress, RunPlan, Verdict } from './strategies/planner/progress';
export { reAct } from './strategies/react';

export { Action, type ActionOptions } from './decorators/action';
export { Agent, type AgentOptions } from './decorators/agent';
export { Edge } from './decorators/edge';
export { Goal, type GoalOptions } from './decorators/goal';
export { Inject, InjectAgent, Optional } from './decorators/inject';
export { Injectable } from './decorators/injectable';
export { LLMDescription } from './decorators/llm-description';
export {
  type DynamicModule,
  Module,
  type ModuleMetadata,
  type OnModuleDestroy,
  type OnModuleInit,
  type Provider,
  type Token,
} from './decorators/module';
export { Node, type NodeOptions } from './decorators/node';
export { On } from './decorators/on';
export { Strategy } from './decorators/strategy';
export { Subgraph, type SubgraphOptions } from './decorators/subgraph';
export { Tool } from './decorators/tool';

export { HeddleApp, type RunSummary } from './app/heddle-app';
export type { HeddleOptions } from './app/options';
export { dryRun } from './app/planner/dry-run';

export { embeddingModel, type EmbeddingOptions } from './providers/embedding-model';
export {
  anthropic,
  azureOpenAI,
  bedrock,
  dashScope,
  deepseek,
  gemini,
  lmStudio,
  mistral,
  ollama,
  openai,
  openaiCompatible,
  openrouter,
} from './providers/factories';
export { moderationModel } from './providers/moderation-model';
export type { BedrockOptions, ConnectionOptions, ModelOptions, OpenAIOptions } from './providers/options';
export { concurrencyLimit } from './providers/routing/concurrency-limit';
export { fallback } from './providers/routing/fallback';
export { roundRobin } from './providers/routing/round-robin';

export { budget, BudgetExceededError, type BudgetOptions } from './features/budget';
export { type CacheStorage, memoryCache } from './features/cache/cache-storage';
export { responseCache } from './features/cache/response-cache';
export { type ChoiceRule, selectChoice } from './features/choices';
export { type Guardrail, GuardrailError, guardrails, moderation } from './features/guardrails';
export { handoff } from './features/handoff';
export { type LogOptions, type LogRecord, structuredLog } from './features/log';
export { chunkText } from './features/retrieval/chunk-text';
export { DocumentStore } from './features/retrieval/document-store';
export type { Metadata, Where } from './features/retrieval/filter';
export { longTermMemory } from './features/retrieval/long-term-memory';
export { memoryDocuments } from './features/retrieval/memory-documents';
export type { Match } from './features/retrieval/vector-index';
