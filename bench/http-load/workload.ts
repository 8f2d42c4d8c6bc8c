export const RUNS = 1000;
export const WORDS = 100;
export const ROUNDS = 5;

/** In place of the default five minutes, so that a round can wait for its events to be dropped. */
export const REPLAY_MS = 3000;

/** Each run's reply is its own, so that a word which is lost, repeated or sent to the wrong client shows. */
export function wordsFor(input: string): string[] {
  return Array.from({ length: WORDS }, (_, index) => `${input}.${index} `);
}
