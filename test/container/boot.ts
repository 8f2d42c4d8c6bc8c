import { Heddle, Module } from 'heddle';

const apps = [];
afterEach(() => Promise.allSettled(apps.splice(0).map((app) => app.close())));

export function moduleOf(metadata, name = 'AppModule') {
  const type = named(name);
  Module(metadata)(type);
  return type;
}

export function named(name) {
  return { [name]: class {} }[name];
}

/** An app that is closed after the test. */
export async function boot(root) {
  const app = await Heddle.create(root);
  apps.push(app);
  return app;
}

/** The startup report, one line for each problem. */
export async function problemsOf(root) {
  const error = await boot(root).then(
    () => new Error('The app started.'),
    (thrown) => thrown,
  );
  if (error.code !== 'STARTUP') throw error;
  return error.problems.map(({ where, what, fix }) => `${where}: ${what} ${fix}`);
}
