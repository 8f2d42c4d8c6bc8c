/** Turns texts into vectors. Implement it to bring your own. */
export interface Embedder {
  /** Names the vector space: vectors from different ids cannot be compared. */
  readonly id: string;
  /** One vector for each text, in order. */
  embed(texts: readonly string[], options?: { readonly signal?: AbortSignal }): Promise<number[][]>;
}
