import { actionMetadata } from '../../decorators/action';
import type { Token } from '../../decorators/module';
import { goalMetadata } from '../../decorators/goal';
import type { MemberMetadata } from '../../decorators/member-metadata';
import type { RunContext } from '../../runtime/run-context';
import type { Class } from '../../schema/schema';
import type { GoapDefinition } from '../../strategies/planner/goap/goap-definition';
import { GoapStrategy } from '../../strategies/planner/goap/goap-strategy';
import { NoPlanError } from '../../strategies/planner/goap/no-plan-error';
import type { Fields } from '../../strategies/planner/goap/problem';
import { type AgentHost, type AgentKind, type Assembly, mentionsAsk, mentionsModel, mentionsTools } from '../assembly';
import { nameOf } from '../container/tokens';
import { declaringClass } from '../declaring-class';
import { findApproval } from '../functional-kind';
import { checkKnownOptions, type OptionsOwner } from '../known-options';
import { methodOf } from '../method-of';
import { checkGoap } from './check-goap';

type Methods = Record<string, (state: Fields, ctx: RunContext) => unknown>;

/** A class with decorated methods, and the object to call them on. */
interface Source {
  readonly type: Class;
  readonly instance: unknown;
  readonly idempotent?: boolean;
}

export const goapKind: AgentKind = {
  marks: '@Action and @Goal',
  applies: ({ type, options: { state, actions } }) =>
    actionMetadata.of(type).size + goalMetadata.of(type).size > 0 || !!state || !!actions,

  async build(host, assembly) {
    const { type, instance, module, options, tools } = host;
    const own = { type, instance, idempotent: options.idempotent };
    const providers = (options.actions ?? []).map((token) => providerOf(token, host, assembly));
    const actions = [own, ...providers].flatMap((source) =>
      source ? membersOf(source, '@Action', actionMetadata, assembly) : [],
    );
    const goals = membersOf(own, '@Goal', goalMetadata, assembly);
    const state = options.state as GoapDefinition['state'];
    const definition = { agent: type.name, state, actions, goals, limits: options.search };
    checkGoap(definition, !providers.includes(undefined), assembly);

    const guarded = await findApproval(tools.all, module, assembly);
    for (const { method, code } of [...actions, ...goals]) {
      const needsApproval = guarded && mentionsTools(method);
      if (code.idempotent || !(needsApproval || mentionsAsk(method))) continue;
      const cause = needsApproval ? `it runs tools and ${guarded.where} needs approval` : 'it calls ctx.ask';
      const fix = 'Mark it idempotent: true, and move its own effects into ctx.step.';
      assembly.report(
        code.where,
        `${cause}, and after that pause the method would have to start again from its top.`,
        fix,
      );
    }
    for (const { member } of goals) assembly.knowSignature(type, member);
    if (typeof state === 'function') assembly.codec.know(state);
    assembly.codec.know(NoPlanError);
    return new GoapStrategy(
      definition,
      [...actions, ...goals].some(({ method }) => mentionsModel(method)),
    );
  },
};

function membersOf<Options extends { name?: string; idempotent?: boolean; timeoutMs?: number }>(
  { type, instance, idempotent }: Source,
  decorator: OptionsOwner,
  metadata: MemberMetadata<Options>,
  assembly: Assembly,
) {
  return [...metadata.of(type)].flatMap(([member, declarations]) => {
    const where = `${type.name}.${member}`;
    const method = methodOf(type, member);
    if (!method) assembly.report(where, 'it is not a method.', 'Put @Action and @Goal on methods.');
    for (const options of declarations) checkKnownOptions(decorator, options, where, assembly);
    return declarations.map((options) => ({
      ...options,
      name: options?.name ?? member,
      member,
      method,
      code: { where, idempotent: options?.idempotent ?? idempotent, timeoutMs: options?.timeoutMs },
      invoke: (state: Fields, ctx: RunContext) => (instance as Methods)[member](state, ctx),
    }));
  });
}

function providerOf(token: Token, { type: agent, module }: AgentHost, assembly: Assembly): Source | undefined {
  const { container } = assembly;
  if (token === undefined) {
    const what = '"actions" lists undefined, which usually means a circular file import.';
    assembly.report(agent.name, what, 'List a provider class.');
    return undefined;
  }
  const provider = container.lookup(token, module);
  if (!provider) {
    const { what, fix } = container.explainMissing(token, module);
    assembly.report(agent.name, `"actions" lists ${nameOf(token)}. ${what}`, fix);
    return undefined;
  }
  const instance = container.instanceOf(provider);
  const type = declaringClass(provider, instance, actionMetadata);
  for (const member of type && !provider.isAgent ? goalMetadata.of(type).keys() : []) {
    assembly.report(
      `${type?.name}.${member}`,
      'only the goals of an agent itself are pursued.',
      `Move it to ${agent.name}.`,
    );
  }
  if (type) return { type, instance };
  const name = nameOf(token);
  assembly.report(
    agent.name,
    `"actions" lists ${name}, which has no @Action method.`,
    `Add one to ${name}, or take it off the list.`,
  );
  return undefined;
}
