// Anything shorter is a placeholder, and taking it out would garble ordinary words.
const SHORTEST_SECRET = 6;

/** What may be secret in a request: its headers without their scheme, and its URL's password and query. */
export function credentialsOf(url: string | URL, headers: Readonly<Record<string, string>> = {}): string[] {
  const { password, search, searchParams } = new URL(url);
  const encoded = search.split('&').map((pair) => pair.slice(pair.indexOf('=') + 1));
  const values = Object.values(headers).map((value) => String(value).trim().replace(/^\w+ /, ''));
  return [password, ...encoded, ...searchParams.values(), ...values];
}

/** Servers quote the credentials that they refuse. */
export function redact(message: string, credentials: readonly string[]): string {
  return credentials
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .reduce((words, secret) => words.replaceAll(secret, '[redacted]'), message);
}
