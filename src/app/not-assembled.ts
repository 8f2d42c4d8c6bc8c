import { misuse } from '../runtime/errors';

/** `HeddleApp` can be injected before its agents and providers exist. */
export function notAssembled(wanted: string): Error {
  const fix = 'In a constructor or a factory, inject it and use it from onModuleInit on. In a Nest test, await init().';
  return misuse(`${wanted} was asked for before the app was assembled. ${fix}`);
}
