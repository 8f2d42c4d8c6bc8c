import { Inject as NestInject, Optional as NestOptional } from '@nestjs/common';
import {
  agentOf,
  Inject,
  injectingClasses,
  type InjectionDecorator,
  type InjectionKey,
  Optional,
  ownInjectionsOf,
} from '../../decorators/inject';
import type { Token } from '../../decorators/module';
import type { Class } from '../../schema/schema';
import { lineageOf } from '../../schema/values';

// Each container reads only its own decorators, so each is told what the other's have said.

const tokens = new Map<Class | undefined, symbol>();
const toldNest = new WeakSet<Class>();

/** The Nest token of an agent's `AgentRef`, for `moduleRef.get`, a factory's `inject` and `overrideProvider`. */
export function agentToken(agent: Class): symbol {
  // A unit test may provide this token itself, with no HeddleModule.
  tellNest();
  return tokenFor(agent);
}

/** Every agent that has been asked for. Undefined stands for one that a circular file import hid. */
export function agentTokens(): ReadonlyMap<Class | undefined, symbol> {
  tellNest();
  return tokens;
}

function tokenFor(agent: Class | undefined): symbol {
  if (!tokens.has(agent)) tokens.set(agent, Symbol(`AgentRef(${agent?.name})`));
  return tokens.get(agent)!;
}

function tellNest(): void {
  for (const type of injectingClasses()) {
    if (toldNest.has(type)) continue;
    const injections = [...ownInjectionsOf(type)].map(([key, injection]) => {
      return { key, ...injection, token: injection.by === 'agent' ? agentOf(injection) : injection.token };
    });
    for (const { key, by, token, optional } of injections) {
      if (by) decorate(type, key, NestInject(by === 'agent' ? tokenFor(token as Class) : (token as Token)));
      if (optional) decorate(type, key, NestOptional());
    }
    // An agent that is named before its declaration may be there next time.
    if (injections.every(({ by, token }) => by !== 'agent' || token)) toldNest.add(type);
  }
}

/** Lets Heddle construct a class that uses Nest's `@Inject` and `@Optional`, or decorators made from them. */
export function tellHeddle(constructed: Class): void {
  for (const type of lineageOf(constructed)) {
    // What is copied here must not be copied back for the next app in this process.
    if (ownInjectionsOf(type).size === 0) toldNest.add(type);
    const read = <Item>(key: string): Item[] => (Reflect.getOwnMetadata(key, type) ?? []) as Item[];
    const parameters = read<{ index: number; param: unknown }>('self:paramtypes');
    const properties = read<{ key: string; type: unknown }>('self:properties_metadata');
    const wanted = new Map<InjectionKey, unknown>([
      ...parameters.map(({ index, param }) => [index, param] as const),
      ...properties.map(({ key, type: token }) => [key, token] as const),
    ]);
    for (const [key, token] of wanted) {
      const forward = (token as { forwardRef?: () => Token } | undefined)?.forwardRef;
      if (!ownInjectionsOf(type).get(key)?.by) decorate(type, key, Inject(forward?.() ?? (token as Token)));
    }
    const optional = [...read<number>('optional:paramtypes'), ...read<string>('optional:properties_metadata')];
    for (const key of optional) decorate(type, key, Optional());
  }
}

function decorate(type: Class, key: InjectionKey, decorator: InjectionDecorator): void {
  if (typeof key === 'number') decorator(type, undefined, key);
  else decorator(type.prototype as object, key);
}
