import { useEffect, useState } from 'preact/hooks';

/** Where the page is, as its address's fragment has it. */
export interface Route {
  readonly page?: string;
  readonly id?: string;
  readonly session?: string;
}

export function linkTo(route: Route): string {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

export function goTo(route: Route): void {
  location.hash = linkTo(route);
}

export function useRoute(): Route {
  const [route, setRoute] = useState(readRoute);
  useEffect(() => {
    const changed = (): void => setRoute(readRoute());
    addEventListener('hashchange', changed);
    return () => removeEventListener('hashchange', changed);
  }, []);
  return route;
}

function readRoute(): Route {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}
