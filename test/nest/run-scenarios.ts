import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scenarios } from './scenarios';

/** Runs every scenario in this process, and prints Nest's version and each one's failure or null. */
async function main() {
  const manifest = join(dirname(require.resolve('@nestjs/core')), 'package.json');
  const results = {};
  for (const [name, scenario] of Object.entries(scenarios)) {
    results[name] = await scenario().then(
      () => null,
      (error) => error.stack,
    );
  }
  const { version } = JSON.parse(readFileSync(manifest, 'utf8'));
  process.stdout.write(JSON.stringify({ version, results }), () => process.exit());
}

void main();
