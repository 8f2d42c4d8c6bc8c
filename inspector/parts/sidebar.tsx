import { useLayoutEffect, useState } from 'preact/hooks';
import type { AppView } from '../data/types';
import { linkTo, type Route } from '../route';

const THEMES = ['system', 'light', 'dark'];

export function Sidebar({ app, route }: { app: AppView; route: Route }) {
  const link = (to: Route, label: string, aside?: string | number) => {
    const current = to.page === route.page && (to.id === undefined || to.id === route.id);
    return (
      <a href={linkTo(to)} aria-current={current ? 'page' : undefined}>
        <span>{label}</span>
        <small aria-hidden="true">{aside}</small>
      </a>
    );
  };
  return (
    <nav class="sidebar" aria-label="Inspector">
      <div class="brand">
        <img src="/icon.svg" alt="" />
        <b>Heddle</b>
        <small>{app.name}</small>
      </div>
      <h4>Agents</h4>
      {app.agents.map(({ id, kind }) => link({ page: 'agents', id }, id, kind))}
      <h4>App</h4>
      {link({ page: 'runs' }, 'Runs')}
      {link({ page: 'tools' }, 'Tools', app.tools.length)}
      {link({ page: 'modules' }, 'Modules', app.modules.length)}
      <ThemeSwitch />
    </nav>
  );
}

function ThemeSwitch() {
  const [theme, setTheme] = useState(localStorage.getItem('theme') ?? 'system');
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem('theme', theme);
  }, [theme]);
  return (
    <div class="themes" role="group" aria-label="Theme">
      {THEMES.map((name) => (
        <button aria-pressed={name === theme} onClick={() => setTheme(name)}>
          {name}
        </button>
      ))}
    </div>
  );
}
