/** A short fingerprint for `StepSpec.hint` (FNV-1a). A collision costs nothing but the tie-break it would have given. */
export function hintOf(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return String(hash >>> 0);
}
