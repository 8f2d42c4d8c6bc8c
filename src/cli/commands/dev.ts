import { once } from 'node:events';
import { type Command, EXIT, wholeNumber } from '../command';
import { loadApp } from '../load/load-app';
import { withRunningApp } from '../load/use-app';
import { interruption } from '../terminal/interruption';
import { note, print, printJson } from '../terminal/output';

export const dev: Command = {
  usage: ['APP'],
  summary: 'Serve the inspector, on this machine only',
  flags: ['port', 'model', 'store', 'user', 'json'],
  arity: [1, 1],

  async run([file], flags) {
    const port = flags.port === undefined ? undefined : wholeNumber('port', flags.port, 0, 65_535);
    const { serveInspector } = await import('../inspector/serve');
    return withRunningApp(await loadApp(file, flags), async (app) => {
      const inspector = await serveInspector(app, { port, user: flags.user ?? 'inspector' });
      const stopped = once(interruption(), 'abort');
      if (flags.json) printJson({ url: inspector.url });
      else print(`The inspector is at ${inspector.url}`);
      note('Whoever has this address on this machine can drive the app. Ctrl-C stops it.', 'dim');
      await stopped;
      await inspector.close();
      return EXIT.ok;
    });
  },
};
