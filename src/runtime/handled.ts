const ignore = (): void => {};

/**
 * For a promise that user code is given. Heddle rejects it when its step is stopped, perhaps before that code awaits it,
 * and an unhandled rejection would end the process with every other run in it.
 */
export function handled<T>(promise: Promise<T>): Promise<T> {
  promise.catch(ignore);
  return promise;
}

/** `handled`, for work that may throw before it has a promise. */
export function started<T>(work: () => Promise<T>): Promise<T> {
  try {
    return handled(work());
  } catch (error) {
    return handled(Promise.reject(error));
  }
}
