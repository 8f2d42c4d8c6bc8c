import type { ProtocolName, Traits } from './profile';

const LOW_TO_HIGH = { none: 'low', minimal: 'low', low: 'low', medium: 'medium', high: 'high', max: 'high' };

// An id from no known family may be on a server that imitates the API, and ignores these without a word.
const IMITATION: Traits = { structuredOutput: false, namedChoice: false };

/** What an OpenAI id says about its model. Versions are compared as numbers, so a new id gets the newest rules. */
export function gptTraits(name: string, protocol: ProtocolName): Traits {
  const id = name.replace(/^(ft:|openai\.)/, '');
  const chat = protocol === 'chat';
  const base: Traits = { multipleChoices: chat, audio: chat && id.includes('audio'), documentUrls: !chat };
  const reasoner: Traits = { ...base, reasoning: 'openai', temperature: false, maxStops: 0, efforts: LOW_TO_HIGH };

  if (/^o1-(mini|preview)/.test(id)) {
    const lacks = { tools: false, structuredOutput: false, image: false, document: false };
    return { ...reasoner, ...lacks, efforts: {}, contextLength: 128_000 };
  }
  if (/^o\d/.test(id)) {
    const sees = !id.startsWith('o3-mini');
    return { ...reasoner, image: sees, document: sees, contextLength: 200_000 };
  }
  const version = Number(/^gpt-(\d(?:\.\d+)?)(?!\d)/.exec(id)?.[1] ?? (id.startsWith('gpt-35') ? 3.5 : NaN));
  if (Number.isNaN(version)) return chat ? base : { ...base, ...IMITATION };
  if (version < 5) return { ...base, efforts: {}, ...olderGptTraits(id) };
  if (id.includes('-chat')) return { ...reasoner, efforts: {}, contextLength: 128_000 };

  // 272,000 is the input limit of the smallest of the family.
  const modern: Traits = { ...reasoner, contextLength: 272_000 };
  if (id.includes('-pro')) return { ...modern, efforts: { high: 'high', max: 'high' } };
  if (version === 5) return { ...modern, efforts: { ...LOW_TO_HIGH, none: 'minimal', minimal: 'minimal' } };
  const alwaysReasons = /astra|codex/.test(id);
  const toolsExcludeReasoning = chat && version >= 5.4;
  return {
    ...modern,
    efforts: { ...LOW_TO_HIGH, none: alwaysReasons ? 'low' : 'none', max: version < 5.2 ? 'high' : 'xhigh' },
    temperature: version < 5.5 && !alwaysReasons,
    toolsExcludeReasoning,
    tools: !(toolsExcludeReasoning && alwaysReasons),
  };
}

function olderGptTraits(id: string): Traits {
  if (id.startsWith('gpt-4.1')) return { contextLength: 1_047_576 };
  if (id.includes('audio')) return { contextLength: 128_000, image: false, document: false, structuredOutput: false };
  if (/^gpt-4(o|\.5)/.test(id)) return { contextLength: 128_000 };
  const old: Traits = { structuredOutput: false, schemas: 'plain', document: false };
  if (/turbo|preview/.test(id) && id.startsWith('gpt-4')) return { ...old, contextLength: 128_000 };
  return { ...old, image: false, contextLength: id.startsWith('gpt-4') ? 8_192 : 16_385 };
}

/** What a Claude id says about its model, in any of the spellings that Anthropic, Bedrock and OpenRouter use. */
export function claudeTraits(id: string): Traits {
  const match = /claude-(?:([a-z]+)-)?(\d)(?:[-.](\d)(?!\d))?/.exec(id);
  if (!match && !id.includes('claude')) return { ...IMITATION, obeysNone: false };
  const version = match ? Number(`${match[2]}.${match[3] ?? 0}`) : Infinity;
  const bound = version >= (/fable|mythos/.test(id) ? 5.1 : 5.5);
  return {
    contextLength: version >= 4.6 && !id.includes('haiku') ? 1_000_000 : 200_000,
    maxOutput: version < 3.5 ? 4_096 : version < 3.7 ? 8_192 : version < 4.5 ? 32_000 : 64_000,
    temperature: version < 4.7,
    structuredOutput: version >= 4.5,
    outputWithTools: true,
    toolChoice: !bound,
    obeysNone: true,
    boundThinking: bound,
    reasoning: version < 3.7 ? 'plain' : version < 4.6 ? 'budget' : 'adaptive',
    efforts: { ...LOW_TO_HIGH, max: 'max' },
  };
}

/** OpenRouter translates parameters itself, but passes a model's refusals on. */
export function routedTraits(id: string): Traits {
  if (id.startsWith('anthropic/')) {
    const { contextLength, temperature, toolChoice, structuredOutput } = claudeTraits(id);
    return { contextLength, temperature, toolChoice, structuredOutput };
  }
  if (id.startsWith('openai/')) {
    const { contextLength, temperature } = gptTraits(id.slice('openai/'.length), 'responses');
    return { contextLength, temperature, schemas: contextLength ? 'openai' : 'plain' };
  }
  return id.startsWith('google/gemini') ? { contextLength: 1_048_576, schemas: 'gemini' } : {};
}
