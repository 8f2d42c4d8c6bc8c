import { claudeTraits, gptTraits, routedTraits } from './model-families';
import type { BedrockOptions } from './options';
import { DEFAULT_TRAITS, type Profile, type ProtocolName, type Traits } from './profile';

/** A provider, as data. */
export interface Provider {
  readonly url?: string | ((protocol: ProtocolName, options: BedrockOptions) => string | undefined);
  readonly urlVariable?: string;
  /** What to do when there is no URL. */
  readonly urlFix?: string;
  /** Added to a URL that has no path. */
  readonly path?: string;
  /** Where its key is. A provider without one needs no key. */
  readonly keyVariables?: readonly string[];
  /** Other companies serve this protocol, so a `baseUrl` may be theirs and gets nothing from the environment. */
  readonly imitated?: boolean;
  readonly traits: (id: string, api?: ProtocolName) => Traits;
}

const MISTRAL_ID = /^[A-Za-z0-9]{9}$/;
const CLAUDE: Traits = {
  protocol: 'anthropic',
  document: true,
  documentUrls: true,
  maxTemperature: 1,
  maxStops: Infinity,
};

function gpt(id: string, protocol: ProtocolName = 'responses'): Traits {
  const wire: Traits = { order: 'free', schemas: 'openai', maxTokensField: 'max_completion_tokens' };
  return { ...wire, protocol, outputWithTools: true, document: true, ...gptTraits(id, protocol) };
}

function bedrockUrl(protocol: ProtocolName, options: BedrockOptions): string | undefined {
  const region = options.region ?? process.env.AWS_REGION ?? process.env.AWS_DEFAULT_REGION;
  if (!region || !/^[a-z0-9-]+$/.test(region)) return undefined;
  return `https://bedrock-mantle.${region}.api.aws/${protocol === 'anthropic' ? 'anthropic' : 'openai/v1'}`;
}

function bedrockTraits(id: string, api?: ProtocolName): Traits {
  if (id.includes('claude')) return { ...CLAUDE, ...claudeTraits(id), structuredOutput: false, documentUrls: false };
  if (/^openai\.gpt-\d/.test(id)) return gpt(id, api);
  return { protocol: api, ...(id.includes('mistral') && { callId: MISTRAL_ID, order: 'mistral' }) };
}

export const PROVIDERS = {
  openai: {
    url: 'https://api.openai.com/v1',
    urlVariable: 'OPENAI_BASE_URL',
    keyVariables: ['OPENAI_API_KEY'],
    imitated: true,
    traits: gpt,
  },
  anthropic: {
    url: 'https://api.anthropic.com',
    urlVariable: 'ANTHROPIC_BASE_URL',
    keyVariables: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'],
    imitated: true,
    traits: (id) => ({ ...CLAUDE, reasoning: 'budget', ...claudeTraits(id) }),
  },
  deepseek: {
    url: 'https://api.deepseek.com',
    keyVariables: ['DEEPSEEK_API_KEY'],
    traits: (id) => ({
      contextLength: /^deepseek-(chat|reasoner)$/.test(id) ? 128_000 : 1_000_000,
      toolChoice: id === 'deepseek-chat',
      structuredOutput: false,
      image: false,
      maxStops: 16,
      reasoning: 'deepseek',
      efforts: { minimal: 'low', low: 'low', medium: 'high', high: 'high', max: 'max' },
    }),
  },
  gemini: {
    url: 'https://generativelanguage.googleapis.com/v1beta/openai',
    keyVariables: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    traits: (id) => ({
      contextLength: id.includes('gemini') ? 1_048_576 : undefined,
      audio: true,
      schemas: 'gemini',
      reasoning: 'gemini',
      efforts: { ...DEFAULT_TRAITS.efforts, none: id.includes('2.5-flash') ? 'none' : 'low' },
    }),
  },
  openrouter: {
    url: 'https://openrouter.ai/api/v1',
    keyVariables: ['OPENROUTER_API_KEY'],
    traits: (id) => ({ audio: true, document: true, documentUrls: true, reasoning: 'openrouter', ...routedTraits(id) }),
  },
  azureOpenAI: {
    urlVariable: 'AZURE_OPENAI_ENDPOINT',
    urlFix: "Set AZURE_OPENAI_ENDPOINT, or pass { baseUrl: 'https://RESOURCE.openai.azure.com' }.",
    path: '/openai/v1',
    keyVariables: ['AZURE_OPENAI_API_KEY'],
    traits: gpt,
  },
  bedrock: {
    url: bedrockUrl,
    urlFix: "Set AWS_REGION, or pass { region: 'us-east-1' }.",
    keyVariables: ['AWS_BEARER_TOKEN_BEDROCK'],
    traits: bedrockTraits,
  },
  mistral: {
    url: 'https://api.mistral.ai/v1',
    keyVariables: ['MISTRAL_API_KEY'],
    traits: () => ({ callId: MISTRAL_ID, order: 'mistral', streamUsage: false, maxTemperature: 1.5, efforts: {} }),
  },
  dashScope: {
    url: 'https://dashscope-intl.aliyuncs.com/compatible-mode/v1',
    keyVariables: ['DASHSCOPE_API_KEY'],
    traits: () => ({ toolChoice: false, structuredOutput: false, maxTemperature: 1.99, reasoning: 'dashScope' }),
  },
  ollama: {
    url: 'http://127.0.0.1:11434',
    path: '/v1',
    // It cuts a longer prompt without a word, and this is the context that it runs with on most machines.
    traits: (id) => ({ toolChoice: false, contextLength: id.endsWith('cloud') ? undefined : 4096 }),
  },
  lmStudio: { url: 'http://127.0.0.1:1234', path: '/v1', traits: () => ({ namedChoice: false }) },
  openaiCompatible: {
    urlFix: "Use openaiCompatible(id, { baseUrl: 'http://HOST:PORT/v1' }).",
    traits: (_id, api) => ({
      protocol: api,
      namedChoice: false,
      structuredOutput: api !== 'responses',
      audio: true,
      document: true,
    }),
  },
} satisfies Record<string, Provider>;

export type ProviderName = keyof typeof PROVIDERS;

export function profileOf(provider: ProviderName, id: string, options: BedrockOptions): Profile {
  const { traits }: Provider = PROVIDERS[provider];
  const { capabilities, contextLength, api } = options;
  return {
    ...DEFAULT_TRAITS,
    ...defined(traits(id, api)),
    ...defined({ ...capabilities, contextLength }),
    provider,
    id,
  };
}

function defined(traits: Traits): Traits {
  return Object.fromEntries(Object.entries(traits).filter(([, value]) => value !== undefined));
}
