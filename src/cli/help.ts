import { type Command, FLAGS } from './command';
import { table } from './terminal/text';

const ABOUT_APP = `APP is a JavaScript or TypeScript file that exports the app's module, as its default export, as AppModule
or as its only module. It may also export \`options\` for Heddle.create.`;

export function overview(commands: ReadonlyMap<string, Command>): string {
  const rows = [...commands].map(([name, { summary }]) => [`  ${name}`, summary]);
  return [
    'Usage: heddle COMMAND APP [OPTIONS]',
    `Commands:\n${table(rows)}`,
    ABOUT_APP,
    'Exit codes: 0 done, 1 failed, 2 wrong usage, 3 the run waits for a person, 130 interrupted.',
    'See "heddle COMMAND --help" for its options, and "heddle --version".',
  ].join('\n\n');
}

export function helpFor(name: string, { usage, summary, flags }: Command): string {
  const rows = flags.map((flag) => {
    const spec = FLAGS[flag];
    return [`  --${flag}${'value' in spec ? ` ${spec.value}` : ''}`, spec.help];
  });
  return [
    `Usage: ${usage.map((form) => `heddle ${name} ${form}`).join('\n       ')}`,
    `${summary}.`,
    `Options:\n${table(rows)}`,
    ...(usage[0].startsWith('APP') ? [ABOUT_APP] : []),
  ].join('\n\n');
}
