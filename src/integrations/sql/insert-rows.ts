import { query, type SqlValue, type Work } from './work';

/** Few sizes, since SQLite keeps each statement that it has prepared. */
const BATCHES = [100, 10, 1];

/** Inserts many rows in few statements. `into` is a table with its columns. */
export function* insertRows(into: string, rows: readonly (readonly SqlValue[])[]): Work<void> {
  for (let done = 0; done < rows.length;) {
    const batch = rows.slice(done, (done += BATCHES.find((size) => size <= rows.length - done)!));
    let count = 0;
    const tuples = batch.map((row) => `(${row.map(() => `$${++count}`).join()})`);
    yield* query(`INSERT INTO ${into} VALUES ${tuples.join()}`, ...batch.flat());
  }
}
