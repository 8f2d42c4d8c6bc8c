import { Failure } from './http/failure';
import { lazy } from './lazy';
import type { ConnectionOptions } from './options';
import { parseModelName } from './resolve-model';
import { type Fields, toJson } from './wire/json';

/** Posts to a provider's OpenAI-style endpoints other than chat. `read` returns undefined for a reply it cannot use. */
export function service(name: string, options: ConnectionOptions) {
  const { provider, id } = parseModelName(name);
  const load = lazy(async () => {
    const { Connection } = await import('./http/connection');
    return Connection.open({ provider, id, protocol: 'chat', options });
  });

  return async <Result>(
    path: string,
    body: Fields,
    signal: AbortSignal | undefined,
    read: (reply: Fields) => Result | undefined,
  ) => {
    const connection = await load();
    const reader = () => {
      let result: Result | undefined;
      return {
        whole: (reply: Fields) => void (result = read(reply)),
        result(): Result {
          if (result === undefined)
            throw new Failure('badResponse', `sent a reply that does not fit the request to ${path}.`);
          return result;
        },
      };
    };
    return connection.call({ path, body: toJson({ model: id, ...body }), signal, reader });
  };
}
