import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const root = mkdtempSync(join(tmpdir(), 'heddle-stores-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** A path in an empty folder that is removed after the test file. */
export function tempFile(name = 'heddle.db'): string {
  return join(mkdtempSync(join(root, 'case-')), name);
}
