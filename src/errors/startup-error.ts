import { HeddleError } from './heddle-error';

/** One wiring mistake. */
export interface Problem {
  /** The class and member, such as `Orders.search`. */
  readonly where: string;
  readonly what: string;
  readonly fix: string;
}

/** Every wiring mistake in an app, found before its first request. */
export class StartupError extends HeddleError {
  constructor(
    subject: string,
    readonly problems: readonly Problem[],
  ) {
    const count = problems.length === 1 ? '1 problem' : `${problems.length} problems`;
    const list = problems.map(({ where, what, fix }) => `  ${where}: ${what}\n    ${fix}`).join('\n\n');
    super('STARTUP', `Heddle found ${count} in ${subject}:\n\n${list}`, { fatal: true });
  }
}
