import { useMemo, useState } from 'preact/hooks';
import type { GraphInfo } from '../data/types';
import { Drawing, type DrawingProps } from './drawing';
import { ROOT_GRAPH } from './ids';
import { layOut } from './layout';

export function GraphPane({ graph, ...rest }: { graph: GraphInfo } & Omit<DrawingProps, 'layout'>) {
  const layout = useMemo(() => layOut(graph, ROOT_GRAPH), [graph]);
  const [fit, setFit] = useState(true);
  const { width, height } = layout;
  return (
    <section class="pane" aria-label="Graph">
      <h3>
        Graph <small>{graph.name}</small>
        <button class="end quiet" onClick={() => setFit(!fit)}>
          {fit ? 'Actual size' : 'Fit'}
        </button>
      </h3>
      <div class={`canvas ${fit ? 'fit' : ''}`} tabIndex={fit ? undefined : 0}>
        <svg viewBox={`0 0 ${width} ${height}`} width={width} height={height}>
          {['plain', 'lit'].map((name) => (
            <marker
              id={`head-${name}`}
              class={name}
              viewBox="0 0 8 8"
              refX="7"
              refY="4"
              orient="auto"
              markerWidth="8"
              markerHeight="8"
              markerUnits="userSpaceOnUse"
            >
              <path d="M0 0.5L8 4L0 7.5z" />
            </marker>
          ))}
          <Drawing layout={layout} {...rest} />
        </svg>
      </div>
    </section>
  );
}
