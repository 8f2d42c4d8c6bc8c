import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Model } from '../llm/model';
import { toModel, wrap } from '../providers/routing/group';
import { digestOf, headerLine } from './recording-file';

/** Asks a real model, and writes its replies to a file for `replayModel`. The first reply replaces what was there. */
export function recordModel(given: Model | string, path: string): Model {
  const model = toModel(given);
  let begun = false;
  return wrap(model, async (request) => {
    const digest = digestOf(request);
    const response = await model.generate(request);
    const { parts, finishReason, usage, alternatives, model: answeredBy } = response;
    const json = JSON.stringify({ parts, finishReason, usage, alternatives, model: answeredBy });
    if (!begun) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, headerLine(model));
      begun = true;
    }
    appendFileSync(path, `{"response":${request.mask?.hide(json) ?? json},"request":${JSON.stringify(digest)}}\n`);
    return response;
  });
}
