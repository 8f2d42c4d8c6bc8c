/** The key that marks what JSON cannot hold. Its digit is the version of the format. */
export const TAG = '$heddle1';

export const MAX_DEPTH = 500;
export const MAX_VALUES = 10_000_000;

/** How stored text names a class. */
export interface ClassId {
  readonly name: string;
  readonly hash: string;
  /** Another class had this name when the value was stored, so the name alone is not enough. */
  readonly shared?: true;
}

export const BYTE_VIEWS = new Map<string, new (buffer: ArrayBuffer) => ArrayBufferView>(
  [Uint8Array, Uint8ClampedArray, Int8Array, Uint16Array, Int16Array, Uint32Array, Int32Array]
    .map((view): [string, new (buffer: ArrayBuffer) => ArrayBufferView] => [view.name, view])
    .concat([Float32Array, Float64Array, BigInt64Array, BigUint64Array].map((view) => [view.name, view])),
);
