import type { NodeInfo } from '../data/types';
import { type Box, captionOf, type Layout, type Point, shortened } from './layout';
import type { Trail } from './trail';

export interface DrawingProps {
  readonly layout: Layout;
  readonly trail?: Trail;
  /** The id of a step. */
  readonly selected?: string;
  onSelect?(stepId: string): void;
}

/** A graph's edges and nodes, with the way that a run took lit. */
export function Drawing({ layout, ...rest }: DrawingProps) {
  const lit = (id: string): string => (rest.trail?.passed.has(id) ? 'lit' : 'plain');
  return (
    <>
      {layout.arrows.map(({ id, points, label, labelAt, catches }) => (
        <g class={`edge ${lit(id)} ${catches ? 'catches' : ''}`}>
          <path d={curveThrough(points)} marker-end={`url(#head-${lit(id)})`} />
          {label && (
            <text {...labelAt}>
              {shortened(label)}
              <title>{label}</title>
            </text>
          )}
        </g>
      ))}
      {layout.boxes.map((box) => (
        <g transform={`translate(${box.x} ${box.y})`}>
          {box.node ? (
            <NodeShape box={box} node={box.node} {...rest} />
          ) : (
            <g class={`terminal ${lit(box.id)}`}>
              {box.id.endsWith('finish') && <circle class="ring" cx="8" cy="8" r="8" />}
              <circle cx="8" cy="8" r={box.id.endsWith('finish') ? 4.5 : 6} />
            </g>
          )}
          {box.inner.map((inner) => (
            <g transform={`translate(${inner.x} ${inner.y})`}>
              <Drawing layout={inner} {...rest} />
            </g>
          ))}
        </g>
      ))}
    </>
  );
}

function NodeShape({
  box,
  node,
  trail,
  selected,
  onSelect,
}: { box: Box; node: NodeInfo } & Omit<DrawingProps, 'layout'>) {
  const visits = trail?.visits.get(box.id) ?? [];
  const at = visits.findIndex(({ id }) => `${selected}.`.startsWith(`${id}.`));
  const status = visits.at(-1)?.status ?? 'unvisited';
  // Each press goes on to the node's next visit.
  const next = (): void => onSelect?.(visits[(at + 1) % visits.length].id);
  const pressable = visits.length > 0 && {
    role: 'button' as const,
    tabindex: 0,
    onClick: next,
    onKeyDown(event: KeyboardEvent) {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      next();
    },
  };
  return (
    <g
      class={`node is-${status} ${at >= 0 ? 'selected' : ''} ${box.inner.length > 0 ? 'group' : ''}`}
      aria-label={`${node.name}, ${status}`}
      {...pressable}
    >
      <title>{node.name}</title>
      <rect width={box.width} height={box.height} rx="9" />
      <text class="name" x="12" y="18">
        {shortened(node.name)}
      </text>
      <text class="caption" x="12" y="33">
        {shortened(captionOf(node))}
      </text>
      {visits.length > 1 && (
        <text class="count" x={box.width - 8} y="17">
          ×{visits.length}
        </text>
      )}
    </g>
  );
}

/** Rounds each bend, by curving from the middle of one segment to the middle of the next. */
function curveThrough([first, ...rest]: readonly Point[]): string {
  const parts = rest.map(({ x, y }, index) => {
    const next = rest[index + 1];
    return next ? `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}` : `L${x} ${y}`;
  });
  return `M${first.x} ${first.y}${parts.join('')}`;
}
