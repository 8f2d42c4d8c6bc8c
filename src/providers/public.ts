export type { Embedder } from '../llm/embedder';
export type { Moderation, Moderator } from '../llm/moderator';
export { embeddingModel, type EmbeddingOptions } from './embedding-model';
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
} from './factories';
export { moderationModel } from './moderation-model';
export type { BedrockOptions, ConnectionOptions, ModelOptions, OpenAIOptions } from './options';
export { concurrencyLimit } from './routing/concurrency-limit';
export { fallback } from './routing/fallback';
export { roundRobin } from './routing/round-robin';
