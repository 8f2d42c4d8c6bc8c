import type { ModulesContainer } from '@nestjs/core';
import { HeddleError } from '../../errors/heddle-error';
import type { Model } from '../../llm/model';
import { isHosted } from '../../providers/provider-model';

/** Nest's `Test` puts a root module of this name around what it is given, and marks a testing module in no other way. */
export function isTestingModule(modules: ModulesContainer): boolean {
  return [...modules.values()].some(({ metatype }) => metatype.name === 'RootTestModule');
}

/** Stands in for a model that is served from another machine, so that a test cannot spend money by accident. */
export function unlessHosted(model: Model): Model {
  if (!isHosted(model)) return model;
  const { provider, id, capabilities, contextLength, members } = model;
  const message =
    `A Nest testing module asked ${provider}/${id}. Call .overrideProvider(HEDDLE_MODEL).useValue(mockModel([...])), ` +
    "or .useValue('real') to reach the models that the app names.";
  const generate = () => Promise.reject(new HeddleError('NO_TEST_MODEL', message, { fatal: true }));
  return { provider, id, capabilities, contextLength, members, generate };
}
