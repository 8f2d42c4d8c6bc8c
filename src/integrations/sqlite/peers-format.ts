import type { Format } from '../sql/migrate';

const PROCESS = 'process text NOT NULL REFERENCES processes (id) ON DELETE CASCADE';

/**
 * What live processes share. All of it goes with its process.
 * - `holds`: who is advancing a session.
 * - `homes`: who started or answered a queued run, and so has its secrets.
 * - `watches`, `mail`: who watches a run, and what they have yet to read: events, or null for a change.
 */
export const PEERS_FORMAT: Format = {
  part: 'processes',
  migrations: [
    [
      'CREATE TABLE processes (id text PRIMARY KEY) WITHOUT ROWID',
      `CREATE TABLE holds (session text PRIMARY KEY, ${PROCESS}) WITHOUT ROWID`,
      `CREATE TABLE homes (run text PRIMARY KEY, ${PROCESS}) WITHOUT ROWID`,
      `CREATE TABLE watches (run text NOT NULL, ${PROCESS}, PRIMARY KEY (run, process)) WITHOUT ROWID`,
      `CREATE TABLE mail (number integer PRIMARY KEY, ${PROCESS}, run text NOT NULL, events text)`,
    ],
  ],
};
