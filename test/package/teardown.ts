import { rmSync } from 'node:fs';
import { installed } from './projects';

export default function teardown() {
  rmSync(installed(), { recursive: true });
}
