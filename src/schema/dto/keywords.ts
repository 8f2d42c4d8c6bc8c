import type { JsonSchema } from '../schema';
import type { Fields } from '../values';
import { enumShape, type Rule, type Shape } from './shape';

const format = (name: string) => () => ({ format: name });

const KEYWORDS: Record<string, (constraints: unknown[], shape: Shape) => JsonSchema> = {
  min: ([minimum]) => ({ minimum }),
  max: ([maximum]) => ({ maximum }),
  isPositive: () => ({ exclusiveMinimum: 0 }),
  isNegative: () => ({ exclusiveMaximum: 0 }),
  isDivisibleBy: ([multipleOf]) => ({ multipleOf }),
  minLength: ([minLength]) => ({ minLength }),
  maxLength: ([maxLength]) => ({ maxLength }),
  isLength: ([minLength, maxLength]) => ({ minLength, maxLength }),
  isNotEmpty: (_, shape) => (shape.kind === 'string' ? { minLength: 1 } : {}),
  matches: ([pattern, modifiers]) => {
    const { source, flags } = new RegExp(pattern as string | RegExp, modifiers as string | undefined);
    // JSON Schema has no flags, and without them the pattern would forbid what the rule allows.
    return /[ims]/.test(flags) ? {} : { pattern: source };
  },
  isEmail: format('email'),
  isUrl: format('uri'),
  isUuid: format('uuid'),
  isFqdn: format('hostname'),
  isRFC3339: format('date-time'),
  isIp: ([version]) => (version ? { format: `ipv${String(version)}` } : {}),
  arrayMinSize: ([minItems]) => ({ minItems }),
  arrayMaxSize: ([maxItems]) => ({ maxItems }),
  arrayNotEmpty: () => ({ minItems: 1 }),
  arrayUnique: () => ({ uniqueItems: true }),
};

/** The JSON Schema keywords that say what the rules check. A rule with no keyword is still enforced. */
export function keywordsOf(rules: readonly Rule[], shape: Shape): JsonSchema {
  const keywords: Fields = {};
  for (const { name, validation } of rules) {
    if (!Object.hasOwn(KEYWORDS, name) || validation.validateIf) continue;
    for (const [keyword, value] of Object.entries(KEYWORDS[name](validation.constraints ?? [], shape))) {
      const earlier = keywords[keyword];
      if (typeof value === 'number' && typeof earlier === 'number' && /^m(in|ax)/.test(keyword)) {
        keywords[keyword] = keyword.startsWith('min') ? Math.max(value, earlier) : Math.min(value, earlier);
      } else if (typeof value === 'number' ? Number.isFinite(value) : value !== undefined) {
        keywords[keyword] = value;
      }
    }
  }
  return keywords;
}

const IMPLIED: readonly (readonly [RegExp, Shape])[] = [
  [/^isInt$/, { kind: 'integer' }],
  [/^(isNumber|min|max|isPositive|isNegative|isDivisibleBy)$/, { kind: 'number' }],
  [/^isBoolean$/, { kind: 'boolean' }],
  [/^(isDate|minDate|maxDate)$/, { kind: 'date' }],
  [/^(isString|minLength|maxLength|isLength|matches|contains|isEmail|isUrl|isUuid|isFqdn|isIp)$/, { kind: 'string' }],
  [/^(isDateString|isIso8601|isRFC3339|isNumberString|isAlpha|isAlphanumeric|isBase64|isJson)$/, { kind: 'string' }],
  [/^(isPhoneNumber|isMobilePhone|isMongoId|isHexColor|isTimeZone|isLocale|isISO\w+)$/, { kind: 'string' }],
];

/** The type that rules such as `@IsInt()` demand, which is all there is to go by without type metadata. */
export function shapeOfRules(rules: readonly Rule[]): Shape | undefined {
  const certain = rules.filter(({ validation }) => !validation.validateIf);
  for (const { name, validation } of certain) {
    const first = validation.constraints?.[0];
    if (name === 'equals' && typeof first !== 'object') return { kind: 'enum', values: [first], rule: name };
    if ((name === 'isEnum' || name === 'isIn') && first) return enumShape(first as string[], name);
  }
  return IMPLIED.find(([names]) => certain.some(({ name }) => names.test(name)))?.[1];
}
