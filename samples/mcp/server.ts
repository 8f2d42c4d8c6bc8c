import { Heddle } from 'heddle';
import { serveMcpStdio } from 'heddle/mcp';
import { Catalog, LibraryModule } from './library';

async function main() {
  const app = await Heddle.create(LibraryModule);
  await serveMcpStdio(app, { name: 'library', tools: [Catalog] });
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
