import type { Model } from 'heddle';
import { mockModel } from 'heddle/testing';

/** The model that HEDDLE_MODEL names, such as `openai/gpt-5.5`, or else one that plays a script. */
export function sampleModel(script: Parameters<typeof mockModel>[0]): Model | string {
  if (process.env.HEDDLE_MODEL) return process.env.HEDDLE_MODEL;
  console.log('HEDDLE_MODEL is not set, so a scripted model stands in. Set it to provider/id for a real one.\n');
  return mockModel(script);
}
