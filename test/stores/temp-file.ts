import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'heddle-stores-')));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** An empty folder that is removed after the test file. */
export function tempFolder(): string {
  return mkdtempSync(join(root, 'case-'));
}

export function tempFile(name = 'heddle.db'): string {
  return join(tempFolder(), name);
}
