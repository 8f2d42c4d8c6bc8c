const injectables = new WeakSet<object>();

/** Marks a provider class, which makes the compiler record the types of its constructor's parameters. */
export function Injectable(): ClassDecorator {
  return (target) => {
    injectables.add(target);
  };
}

/** Whether this very class, not an ancestor, has `@Injectable`. */
export function isInjectable(type: object): boolean {
  return injectables.has(type);
}
