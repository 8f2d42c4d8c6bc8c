import type { AppView } from '../data/types';
import { Chips, Field } from '../parts/basics';
import { linkTo } from '../route';

const LISTS = ['imports', 'agents', 'providers', 'tools', 'exports'] as const;

export function ModulesPage({ app }: { app: AppView }) {
  const agentLink = (id: string): string => linkTo({ page: 'agents', id });
  return (
    <>
      <header>
        <h1>Modules</h1>
      </header>
      <div class="cards">
        {app.modules.map((module, index) => (
          <article class="card" aria-label={module.name}>
            <h2>
              {module.name}
              {index === 0 && <span class="tag">root</span>}
            </h2>
            {LISTS.filter((list) => module[list].length > 0).map((list) => (
              <Field label={list}>
                <Chips names={module[list]} link={list === 'agents' ? agentLink : undefined} />
              </Field>
            ))}
          </article>
        ))}
      </div>
    </>
  );
}
