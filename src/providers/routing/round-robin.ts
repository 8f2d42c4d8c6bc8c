import type { Model } from '../../llm/model';
import { ask, group } from './group';

/** Sends each request to the next model in turn. */
export function roundRobin(...members: (Model | string)[]): Model {
  let asked = 0;
  return group('roundRobin', members, (models, request) => ask(models[asked++ % models.length], request));
}
