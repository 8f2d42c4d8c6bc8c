export interface Moderation {
  readonly flagged: boolean;
  /** The categories that the text falls in, by the provider's names. */
  readonly categories: readonly string[];
  /** From 0 to 1, for every category that the provider scores. */
  readonly scores?: Readonly<Record<string, number>>;
}

/** Judges whether a text is harmful. Implement it to bring your own. */
export interface Moderator {
  moderate(text: string, options?: { readonly signal?: AbortSignal }): Promise<Moderation>;
}
