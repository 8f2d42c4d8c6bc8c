import { toError } from '../errors/to-error';
import type { Class } from '../schema/schema';
import { lineageOf } from '../schema/values';
import type { Token } from './module';
import { refuseStandard } from './refuse-standard';

/** A constructor parameter's index or a property's key. */
export type InjectionKey = number | string | symbol;

/** What the decorators on one constructor parameter or property said. */
export interface Injection {
  /** Where the token comes from: the declared type, `@Inject(token)` or `@InjectAgent(agent)`. */
  readonly by?: 'type' | 'token' | 'agent';
  readonly token?: unknown;
  readonly optional?: boolean;
}

/** One use of `@InjectAgent`. */
export interface AgentInjection {
  readonly key: InjectionKey;
  /** Undefined if the class was not yet loaded, as in a circular file import. */
  readonly agent: Class | undefined;
  readonly optional: boolean;
}

/** Fits a constructor parameter or an instance property, and not a method's parameter. */
export interface InjectionDecorator {
  (target: object, key: undefined, index: number): void;
  (target: object, key: string | symbol, descriptor?: undefined): void;
}

const injections = new Map<object, Map<InjectionKey, Injection>>();
const none: ReadonlyMap<InjectionKey, Injection> = new Map();

function record(injection: Injection): InjectionDecorator {
  return (target: object, property: string | symbol | undefined, index?: number) => {
    refuseStandard(property);
    const key = property ?? index;
    if (key === undefined) return;
    const type = property === undefined ? target : target.constructor;
    const own = injections.get(type) ?? new Map<InjectionKey, Injection>();
    injections.set(type, own.set(key, { ...own.get(key), ...injection }));
  };
}

/** Injects the provider of `token`, or without one the provider of the declared type. */
export function Inject(...token: [token?: Token]): InjectionDecorator {
  // `@Inject(undefined)` is a circular file import, to be reported, so it must differ from `@Inject()`.
  return record(token.length === 0 ? { by: 'type' } : { by: 'token', token: token[0] });
}

/** Leaves the parameter or property at its default when the module sees no such provider. */
export function Optional(): InjectionDecorator {
  return record({ optional: true });
}

/** Injects an agent's `AgentRef`. Write `() => Agent` for a class that is declared later. */
export function InjectAgent(agent: Class | (() => Class)): InjectionDecorator {
  return record({ by: 'agent', token: agent });
}

/** The injections written in this very class, without its ancestors'. */
export function ownInjectionsOf(type: object): ReadonlyMap<InjectionKey, Injection> {
  return injections.get(type) ?? none;
}

/** Every class with an injection of its own, for a container that must be told before it looks at any. */
export function injectingClasses(): Class[] {
  return [...injections.keys()] as Class[];
}

/** The class whose constructor receives the arguments of `new type(...)`. */
export function constructorOwnerOf(type: Class): Class {
  return lineageOf(type).find(declaresConstructor) ?? type;
}

function declaresConstructor(type: Class): boolean {
  if (type.length > 0 || Reflect.hasOwnMetadata('design:paramtypes', type)) return true;
  if ([...ownInjectionsOf(type).keys()].some((key) => typeof key === 'number')) return true;
  // Compilers add `super(...arguments)` for field initialisers; any other call is a constructor the user wrote.
  return /\bsuper\((?!\.\.\.)/.test(Function.prototype.toString.call(type));
}

/** The class that an `@InjectAgent` names, with an arrow function unwrapped. */
export function agentOf({ token }: Injection): Class | undefined {
  const isArrow = typeof token === 'function' && token.prototype === undefined;
  try {
    return isArrow ? token() : (token as Class | undefined);
  } catch (error) {
    // The app is being created above the agent's declaration.
    if (toError(error).name === 'ReferenceError') return undefined;
    throw error;
  }
}

/** Every `@InjectAgent` that applies to instances of this class, inherited ones included. */
export function agentInjectionsOf(type: Class): AgentInjection[] {
  const owner = constructorOwnerOf(type);
  const applying = new Map<InjectionKey, Injection>();
  for (const ancestor of lineageOf(type).reverse()) {
    for (const [key, injection] of ownInjectionsOf(ancestor)) {
      if (typeof key !== 'number' || ancestor === owner) applying.set(key, injection);
    }
  }
  return [...applying]
    .filter(([, injection]) => injection.by === 'agent')
    .map(([key, injection]) => ({ key, agent: agentOf(injection), optional: injection.optional ?? false }));
}
