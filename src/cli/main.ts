import { parseArgs } from 'node:util';
import { HeddleError } from '../errors/heddle-error';
import { toError } from '../errors/to-error';
import { type Command, EXIT, FLAGS, type Flags, UsageError } from './command';
import { chat } from './commands/chat';
import { check } from './commands/check';
import { dev } from './commands/dev';
import { graph } from './commands/graph';
import { init } from './commands/init';
import { run } from './commands/run';
import { runs } from './commands/runs';
import { helpFor, overview } from './help';
import { projectCommand } from './load/project-command';
import { readManifest } from './package-root';
import { note, print, printJson, reserveStdout } from './terminal/output';

const COMMANDS = new Map<string, Command>(Object.entries({ check, graph, run, chat, runs, dev, init }));

/** Runs a command line, and gives the exit code. */
export async function main(argv: readonly string[]): Promise<number> {
  const [name, ...rest] = argv;
  const command = COMMANDS.get(name);
  try {
    if (name === 'help' && rest.length > 0) return await main([rest[0], '--help']);
    if (!command) return withoutCommand(name);
    const { args, flags, help } = parse(command, rest);
    if (help) {
      print(helpFor(name, command));
      return EXIT.ok;
    }
    checkArity(name, command, args);
    const other = command === init ? undefined : projectCommand(args[0]);
    if (other) return await other(argv);
    reserveStdout();
    return await command.run(args, flags);
  } catch (thrown) {
    const error = toError(thrown);
    const code = error instanceof HeddleError ? error.code : 'ERROR';
    if (rest.includes('--json')) printJson({ error: { code, message: error.message } });
    // A system error, such as a folder that cannot be written, names its path and is no bug to trace.
    note(error instanceof HeddleError || 'syscall' in error ? error.message : (error.stack ?? error.message));
    if (!(error instanceof UsageError)) return EXIT.failed;
    note(`See "heddle ${command ? `${name} ` : ''}--help".`, 'dim');
    return EXIT.usage;
  }
}

function withoutCommand(word: string | undefined): number {
  if (word === undefined) {
    note(overview(COMMANDS));
    return EXIT.usage;
  }
  if (['--help', '-h', 'help'].includes(word)) print(overview(COMMANDS));
  else if (['--version', '-v'].includes(word)) print(readManifest().version);
  else throw new UsageError(`There is no command "${word}". The commands are: ${[...COMMANDS.keys()].join(', ')}.`);
  return EXIT.ok;
}

function parse(command: Command, args: string[]): { args: string[]; flags: Flags; help: boolean } {
  const own = command.flags.map((flag) => [flag, { type: 'value' in FLAGS[flag] ? 'string' : 'boolean' }] as const);
  const options = { ...Object.fromEntries(own), help: { type: 'boolean', short: 'h' } } as const;
  try {
    const { positionals, values } = parseArgs({ args, options, allowPositionals: true });
    const empty = Object.entries<unknown>(values).find(([, value]) => value === '');
    if (empty) throw new Error(`--${empty[0]} needs a value.`);
    return { args: positionals, flags: values as Flags, help: values.help === true };
  } catch (error) {
    throw new UsageError(toError(error).message);
  }
}

function checkArity(name: string, { arity: [least, most], usage }: Command, args: readonly string[]): void {
  if (args.length < least) throw new UsageError(`An argument is missing: heddle ${name} ${usage[0]}`);
  if (args.length > most) throw new UsageError(`"${args[most]}" is one argument too many. Quote text that has spaces.`);
}
