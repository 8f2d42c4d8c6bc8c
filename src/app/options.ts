import type { FeatureSource } from '../decorators/agent';
import type { Provider, Token } from '../decorators/module';
import type { Store } from '../journal/store';
import type { Model } from '../llm/model';
import type { RuntimeTool } from '../runtime/agent-definition';
import type { Listener } from '../runtime/events';
import type { Class } from '../schema/schema';

export interface HeddleOptions {
  /** For the agents that name none: a model, or `'provider/id'`. */
  readonly model?: Model | string;
  /** Memory by default. */
  readonly store?: Store;
  /** For all agents. The first is outermost. */
  readonly features?: readonly FeatureSource[];
  /** Classes whose instances runs keep, besides those that Heddle finds on its own. */
  readonly classes?: readonly Class[];
  /** Another container, asked for whatever no module provides. */
  readonly container?: { get(token: Token): unknown };
  /** With `false` this process starts, reads and answers runs, and leaves executing them to others on the store. */
  readonly execute?: boolean;
}

/** How the layers below shape an app: the providers, the testing module and the command line. */
export interface BootHooks {
  /** Every model that the app would use passes through here. */
  model(model: Model | string): Model;
  readonly overrides?: readonly Provider[];
  /** Bodies to run in place of those of the tools with these names. */
  readonly toolOverrides?: ReadonlyMap<string, RuntimeTool['execute']>;
  readonly listener?: Listener;
  /** Leaves out the problems that models report of themselves, such as a missing key. */
  readonly ignoreKeys?: boolean;
}
