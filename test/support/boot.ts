import { Heddle, Module } from 'heddle';

const open = [];
afterEach(() => Promise.all(open.splice(0).map((app) => app.close({ timeoutMs: 0 }))));

/** Starts an app from module metadata, and closes it after the test. */
export async function boot(metadata, options = {}) {
  @Module(metadata)
  class AppModule {}
  const app = await Heddle.create(AppModule, options);
  open.push(app);
  return app;
}

/** The problems in the startup report, each as one line. */
export async function problemsOf(metadata, options = {}) {
  const error = await boot(metadata, options).then(
    () => new Error('The app started'),
    (thrown) => thrown,
  );
  if (!error.problems) throw error;
  return error.problems.map(({ where, what, fix }) => `${where}: ${what} ${fix}`);
}

/** A mock reply that makes one call. */
export const calling = (name, args = {}) => ({ toolCalls: [{ name, args }] });

export async function collect(events) {
  const all = [];
  for await (const event of events) all.push(event);
  return all;
}

/** A promise that the test settles. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}

export const forever = () => new Promise(() => {});
