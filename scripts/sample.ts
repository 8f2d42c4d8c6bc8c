import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const samples = join(__dirname, '../samples');
const names = readdirSync(samples).filter((name) => existsSync(join(samples, name, 'main.ts')));
// The sample sees only the arguments after its name.
const [name] = process.argv.splice(2, 1);

if (names.includes(name)) {
  void import(join(samples, name, 'main.ts'));
} else {
  console.error(`Usage: npm run sample -- NAME\nThe samples are: ${names.join(', ')}`);
  process.exitCode = 2;
}
