/** Values that a run needs and that must never be stored or traced. */
export type Secrets = Readonly<Record<string, string>>;

// Anything shorter would match ordinary words.
const MIN_LENGTH = 6;

/** Swaps a run's secrets for placeholders in what leaves the process, and back in what it reads again. */
export class SecretMask {
  private readonly pairs: (readonly [secret: string, placeholder: string])[];

  constructor(secrets: Secrets) {
    this.pairs = Object.entries(secrets)
      .filter(([, secret]) => typeof secret === 'string' && secret.length >= MIN_LENGTH)
      .flatMap(([name, secret]) => formsOf(name, secret))
      .sort(([a], [b]) => b.length - a.length);
  }

  /** Whether stored JSON still has a placeholder that `revealJson` could not fill: any, or that of one secret. */
  static hides(json: string, name?: string): boolean {
    if (name === undefined) return json.includes('⟦[secret ');
    return json.includes(`⟦[secret ${name}]`) || json.includes(`⟦[secret ${name}, `);
  }

  /** For text that goes to a model or a trace. */
  hide(text: string): string {
    for (const [secret, placeholder] of this.pairs) text = text.replaceAll(secret, () => placeholder);
    return text;
  }

  /** For JSON that goes to the store. Its placeholders differ from those of `hide`, which must stay hidden. */
  hideJson(json: string): string {
    for (const [secret, placeholder] of this.pairs) json = swap(json, secret, `⟦${placeholder}⟧`);
    return json;
  }

  revealJson(json: string): string {
    for (const [secret, placeholder] of this.pairs) json = swap(json, `⟦${placeholder}⟧`, secret);
    return json;
  }
}

/** A secret is as good as plain once it has been written into JSON text, as a tool's result is, or into a URL. */
function formsOf(name: string, secret: string): (readonly [text: string, placeholder: string])[] {
  const forms = new Map([
    [encodeURIComponent(Buffer.from(secret).toString()), `[secret ${name}, URL-encoded]`],
    [JSON.stringify(secret).slice(1, -1), `[secret ${name}, escaped]`],
    [secret, `[secret ${name}]`],
  ]);
  return [...forms];
}

/** Replaces text inside the string literals of JSON, so that a secret made of digits cannot break a number. */
function swap(json: string, from: string, to: string): string {
  if (!json.includes(JSON.stringify(from).slice(1, -1))) return json;
  const replace = (text: string): string => text.replaceAll(from, () => to);
  return JSON.stringify(JSON.parse(json), (_key, value: unknown) => {
    if (typeof value === 'string') return replace(value);
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, field]) => [replace(key), field]));
  });
}
