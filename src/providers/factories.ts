import type { Model } from '../llm/model';
import type { BedrockOptions, ModelOptions, OpenAIOptions } from './options';
import { providerModel } from './provider-model';

/** An OpenAI model, on the Responses API unless `api` is 'chat'. The key is OPENAI_API_KEY. */
export function openai(id: string, options?: OpenAIOptions): Model {
  return providerModel('openai', id, options);
}

/** A Claude model, with prompt caching on. The key is ANTHROPIC_API_KEY. */
export function anthropic(id: string, options?: ModelOptions): Model {
  return providerModel('anthropic', id, options);
}

/** A DeepSeek model. The key is DEEPSEEK_API_KEY. */
export function deepseek(id: string, options?: ModelOptions): Model {
  return providerModel('deepseek', id, options);
}

/** A Gemini model. The key is GEMINI_API_KEY. */
export function gemini(id: string, options?: ModelOptions): Model {
  return providerModel('gemini', id, options);
}

/** A model on OpenRouter, such as 'anthropic/claude-sonnet-5'. The key is OPENROUTER_API_KEY. */
export function openrouter(id: string, options?: ModelOptions): Model {
  return providerModel('openrouter', id, options);
}

/** A deployment on Azure OpenAI, at AZURE_OPENAI_ENDPOINT. The key is AZURE_OPENAI_API_KEY. */
export function azureOpenAI(id: string, options?: OpenAIOptions): Model {
  return providerModel('azureOpenAI', id, options);
}

/** A model on Amazon Bedrock. The key is AWS_BEARER_TOKEN_BEDROCK. */
export function bedrock(id: string, options?: BedrockOptions): Model {
  return providerModel('bedrock', id, options);
}

/** A Mistral model. The key is MISTRAL_API_KEY. */
export function mistral(id: string, options?: ModelOptions): Model {
  return providerModel('mistral', id, options);
}

/** A model on Alibaba's DashScope, at its international URL by default. The key is DASHSCOPE_API_KEY. */
export function dashScope(id: string, options?: ModelOptions): Model {
  return providerModel('dashScope', id, options);
}

/** A model served by Ollama, on this machine by default. */
export function ollama(id: string, options?: ModelOptions): Model {
  return providerModel('ollama', id, options);
}

/** A model served by LM Studio, on this machine by default. */
export function lmStudio(id: string, options?: ModelOptions): Model {
  return providerModel('lmStudio', id, options);
}

/** A model on any server that speaks Chat Completions, such as vLLM, llama.cpp or Groq. `baseUrl` includes the /v1. */
export function openaiCompatible(id: string, options: OpenAIOptions & { readonly baseUrl: string }): Model {
  return providerModel('openaiCompatible', id, options);
}
