import type { SqlDatabase } from './database';
import type { Format } from './migrate';

/**
 * - `sessions.due_at`: when its oldest unended run has work: 0 for now, null for not until someone answers.
 * - `sessions.ended_at`: since when all its runs have been over.
 * - `runs.record`: the whole record as JSON, behind a checksum as `journal.entries` is. The columns before it only
 *   serve to find it.
 * - `runs.claim`: the claim that may write. `runs.stamps`: the last few transactions that changed the row.
 * - `journal`: one row for each append, with flags that say whether it matters to the session's conversation.
 */
export function runsFormat(dialect: SqlDatabase['dialect']): Format {
  const serial = dialect === 'sqlite' ? 'integer PRIMARY KEY' : 'bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY';
  const first = [
    `CREATE TABLE heddle.sessions (
      id text PRIMARY KEY,
      owner text,
      last_position integer NOT NULL,
      due_at double precision,
      ended_at double precision
    )`,
    'CREATE INDEX sessions_due ON heddle.sessions (due_at) WHERE due_at IS NOT NULL',
    'CREATE INDEX sessions_ended ON heddle.sessions (ended_at) WHERE ended_at IS NOT NULL',
    `CREATE TABLE heddle.runs (
      number ${serial},
      id text NOT NULL UNIQUE,
      session text NOT NULL REFERENCES heddle.sessions (id) ON DELETE CASCADE,
      position integer NOT NULL,
      agent text NOT NULL,
      owner text,
      status text NOT NULL,
      wake_at double precision,
      claim text,
      stamps text NOT NULL,
      record text NOT NULL
    )`,
    'CREATE INDEX runs_session ON heddle.runs (session, position)',
    `CREATE INDEX runs_unended ON heddle.runs (session, position) WHERE status IN ('queued', 'running', 'waiting')`,
    'CREATE INDEX runs_status ON heddle.runs (status, number)',
    'CREATE INDEX runs_agent ON heddle.runs (agent, number)',
    'CREATE INDEX runs_owner ON heddle.runs (owner, number) WHERE owner IS NOT NULL',
    `CREATE TABLE heddle.journal (
      run bigint NOT NULL REFERENCES heddle.runs (number) ON DELETE CASCADE,
      seq integer NOT NULL,
      converses integer NOT NULL,
      replaces integer NOT NULL,
      entries text NOT NULL,
      PRIMARY KEY (run, seq)
    )`,
    'CREATE INDEX journal_replaces ON heddle.journal (run, seq) WHERE replaces = 1',
  ];
  return { part: 'runs', migrations: [first] };
}
