import {
  agentOf,
  constructorOwnerOf,
  ownInjectionsOf,
  type Injection,
  type InjectionKey,
} from '../../decorators/inject';
import { isInjectable } from '../../decorators/injectable';
import { moduleMetadataOf } from '../../decorators/module';
import type { Problem } from '../../errors/startup-error';
import { RunContext } from '../../runtime/run-context';
import { AgentRef } from '../../runtime/runs/agent-ref';
import type { Class } from '../../schema/schema';
import { lineageOf } from '../../schema/values';
import { constructorParameterName } from './constructor-parameter-name';
import { CIRCULAR_IMPORT_FIX, isToken, nameOf } from './tokens';
import type { Dependency, Recipe, Site } from './types';

/** A constructor parameter or a property to be filled. */
interface Slot {
  readonly key: InjectionKey;
  /** The class in which it is written. */
  readonly owner: Class;
  readonly injection: Injection;
  /** Absent when the compiler recorded no type, which differs from recording `undefined`. */
  readonly declared?: { readonly type: unknown };
}

type Flaw = Omit<Problem, 'where'>;

const ERASED: readonly unknown[] = [Object, Function];
const PLAIN: readonly unknown[] = [String, Number, Boolean, Symbol, BigInt, Array, Promise];
const NOT_PROVIDERS = new Map<unknown, string>([
  [AgentRef, 'Say which agent it is for: @InjectAgent(TheAgent).'],
  [RunContext, 'Each run has its own. Take it as a parameter of the tool, node, action or strategy method.'],
]);

/** Reads what a class's constructor and properties ask for. */
export function classRecipe(type: Class, isAgent: boolean): Recipe {
  const keys: InjectionKey[] = [];
  const dependencies: Dependency[] = [];
  const flaws: Problem[] = [];

  for (const slot of [...parameterSlots(type), ...propertySlots(type)]) {
    const { by, optional = false } = slot.injection;
    const explicit = by === 'token' || by === 'agent';
    const token = by === 'agent' ? agentOf(slot.injection) : explicit ? slot.injection.token : slot.declared?.type;
    const site = () => siteOf(type, slot);

    const misplaced = explicit ? undefined : NOT_PROVIDERS.get(token);
    if (misplaced) {
      const { where, subject } = site();
      flaws.push({ where, what: `${subject} is of type ${nameOf(token)}, which is no provider.`, fix: misplaced });
    } else if (isToken(token) && (explicit || !(ERASED.includes(token) || PLAIN.includes(token)))) {
      keys.push(slot.key);
      dependencies.push({ token, optional, agent: by === 'agent', site });
    } else if (explicit || !optional || token === undefined) {
      const { where, subject } = site();
      const { what, fix } = explicit ? badToken(by, token) : badType(slot, isAgent && slot.owner === type);
      flaws.push({ where, what: `${subject} ${what}`, fix });
    }
  }
  return { dependencies, flaws, make: (values) => ({ instance: construct(type, keys, values) }) };
}

function construct(type: Class, keys: readonly InjectionKey[], values: readonly unknown[]): object {
  const args: unknown[] = [];
  keys.forEach((key, index) => {
    if (typeof key === 'number') args[key] = values[index];
  });
  const instance = Reflect.construct(type, args);
  keys.forEach((key, index) => {
    if (typeof key !== 'number' && values[index] !== undefined) instance[key] = values[index];
  });
  return instance;
}

function parameterSlots(type: Class): Slot[] {
  const owner = constructorOwnerOf(type);
  const types: unknown[] | undefined = Reflect.getOwnMetadata('design:paramtypes', owner);
  // A library's base class, such as EventEmitter or a database client, takes options rather than providers.
  if (!types && owner !== type && !isDecorated(owner)) return [];

  const injections = ownInjectionsOf(owner);
  const indexes = new Set(Array(types?.length ?? owner.length).keys());
  for (const key of injections.keys()) if (typeof key === 'number') indexes.add(key);
  return [...indexes].map((key) => ({
    key,
    owner,
    injection: injections.get(key) ?? {},
    declared: types && { type: types[key] },
  }));
}

function propertySlots(type: Class): Iterable<Slot> {
  const slots = new Map<InjectionKey, Slot>();
  for (const owner of lineageOf(type)) {
    for (const [key, injection] of ownInjectionsOf(owner)) {
      if (typeof key === 'number' || slots.has(key)) continue;
      const recorded = Reflect.hasOwnMetadata('design:type', owner.prototype, key);
      const declared = recorded ? { type: Reflect.getOwnMetadata('design:type', owner.prototype, key) } : undefined;
      slots.set(key, { key, owner, injection, declared });
    }
  }
  return slots.values();
}

function isDecorated(type: Class): boolean {
  if (isInjectable(type) || moduleMetadataOf(type)) return true;
  return [...ownInjectionsOf(type).keys()].some((key) => typeof key === 'number');
}

function siteOf(type: Class, { key, owner }: Slot): Site {
  const inherited = owner === type ? '' : `, inherited from ${nameOf(owner)},`;
  if (typeof key !== 'number') return { where: `${nameOf(type)}.${String(key)}`, subject: `the property${inherited}` };
  const name = constructorParameterName(owner, key);
  return { where: `${nameOf(type)}.constructor`, subject: `parameter ${key}${name ? ` ("${name}")` : ''}${inherited}` };
}

function badToken(by: 'token' | 'agent', token: unknown): Flaw {
  if (by === 'agent') {
    return {
      what: `has @InjectAgent(${nameOf(token)}).`,
      fix: 'Pass a class. For one declared later or in a circular file import, use @InjectAgent(() => Agent).',
    };
  }
  const fix = token === undefined ? CIRCULAR_IMPORT_FIX : 'A token is a class, a string or a symbol.';
  return { what: `has @Inject(${nameOf(token)}).`, fix };
}

function badType({ key, owner, declared }: Slot, isAgent: boolean): Flaw {
  if (!declared && /^function [a-z]/.test(Function.prototype.toString.call(owner)) && !isDecorated(owner)) {
    const what = `cannot be injected, because ${owner.name} is a function and not a class.`;
    return { what, fix: `If it makes a feature, call it: ${owner.name}(...). If it makes a provider, use useFactory.` };
  }
  if (!declared && typeof key === 'number' && !isAgent && !isDecorated(owner)) {
    return {
      what: `has no type metadata, because ${nameOf(owner)} has no class decorator.`,
      fix: `Add @Injectable() to ${nameOf(owner)}.`,
    };
  }
  if (!declared) {
    return {
      what: 'has no type metadata, because the compiler emitted none.',
      fix:
        'Turn on "experimentalDecorators" and "emitDecoratorMetadata" in tsconfig.json, ' +
        'or "jsc.transform.legacyDecorator" and "jsc.transform.decoratorMetadata" for swc. ' +
        'tsx and esbuild never emit it: there, name the dependency with @Inject(token).',
    };
  }
  if (declared.type === undefined) {
    return { what: 'has a type that is undefined at run time.', fix: CIRCULAR_IMPORT_FIX };
  }
  if (PLAIN.includes(declared.type)) {
    return {
      what: `is of type ${nameOf(declared.type)}, which names no provider.`,
      fix: 'Name one with @Inject(token), or add @Optional() to keep a default value.',
    };
  }
  return {
    what: `has a type that does not exist at run time (it was recorded as ${nameOf(declared.type)}).`,
    fix:
      'If it is a class, import it with "import", not "import type", and check for a circular file import. ' +
      'If it is an interface or a union, add @Inject(token); if it is an AgentRef, add @InjectAgent(Agent).',
  };
}
