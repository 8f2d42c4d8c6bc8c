import type { RunPlan } from './progress';

/** A plan as a Mermaid flowchart. */
export function planToMermaid({ actions, goal = 'goal', cost }: RunPlan): string {
  const end = cost === undefined ? goal : `${goal} (cost ${cost})`;
  const nodes = [...actions.map((action, index) => `step${index + 1}["${label(action)}"]`), `goal(["${label(end)}"])`];
  const ids = ['start', ...actions.map((_, index) => `step${index + 1}`)];
  return ['flowchart TD', '  start((start))', ...nodes.map((node, index) => `  ${ids[index]} --> ${node}`)].join('\n');
}

/** A model may have written the text, so all that Mermaid or HTML could read as markup becomes an entity. */
function label(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim() || ' ';
  const escaped = line.replace(/[^\p{L}\p{M}\p{N} .,()'!?/-]/gu, (character) => `#${character.codePointAt(0)};`);
  // Mermaid takes "direction TB" for a statement wherever on a line it stands.
  return escaped.replace(/(direction) /gi, '$1#32;');
}
