import dagre from '@dagrejs/dagre';
import type { GraphInfo, NodeInfo } from '../data/types';
import { edgeId, nodeId, startId, subgraphId } from './ids';

export interface Point {
  readonly x: number;
  readonly y: number;
}

interface Size {
  readonly width: number;
  readonly height: number;
}

/** `x` and `y` are its top left corner. */
export interface Box extends Point, Size {
  readonly id: string;
  /** Absent for the start and the finish. */
  readonly node?: NodeInfo;
  readonly inner: readonly (Layout & Point)[];
}

export interface Arrow {
  readonly id: string;
  readonly points: readonly Point[];
  readonly label: string;
  readonly labelAt: Point;
  readonly catches: boolean;
}

export interface Layout extends Size {
  readonly boxes: readonly Box[];
  readonly arrows: readonly Arrow[];
}

const TERMINAL = { width: 16, height: 16, inner: [] };
const HEADER = 46;
const PADDING = 12;
const LONGEST_LABEL = 32;
const ruler = document.createElement('canvas').getContext('2d');

export function shortened(label: string): string {
  return label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label;
}

export function captionOf({ kind, subgraphs }: NodeInfo): string {
  return kind === 'subgraph' ? subgraphs[0].name : kind;
}

/** dagre cannot draw an edge to a cluster, so a subgraph is laid out first and then placed as one large node. */
export function layOut(graph: GraphInfo, id: string): Layout {
  const drawing = new dagre.graphlib.Graph();
  drawing.setGraph({ nodesep: 24, ranksep: 26, edgesep: 16, marginx: 6, marginy: 4 });
  const idOf = (name: string): string => nodeId(id, graph, name);
  const boxes = [
    { id: startId(id), ...TERMINAL },
    ...graph.nodes.map((node) => ({ id: idOf(node.name), node, ...measure(node, idOf(node.name)) })),
    { id: idOf('FINISH'), ...TERMINAL },
  ];
  const links = [
    { from: startId(id), to: idOf(graph.start), label: '', catches: false },
    ...graph.nodes.flatMap((node) =>
      linksOf(node).map((link) => ({ ...link, from: idOf(node.name), to: idOf(link.to) })),
    ),
  ];
  for (const { id: box, width, height } of boxes) drawing.setNode(box, { width, height });
  for (const { from, to, label } of links) {
    drawing.setEdge(from, to, label ? { width: widthOf(label, 11) + 8, height: 14, labelpos: 'c' } : {});
  }
  dagre.layout(drawing);

  const { width = 0, height = 0 } = drawing.graph() as Partial<Size>;
  return {
    width,
    height,
    boxes: boxes.map((box) => {
      const centre = drawing.node(box.id) as Point;
      return { ...box, x: centre.x - box.width / 2, y: centre.y - box.height / 2 };
    }),
    arrows: links.map(({ from, to, label, catches }) => {
      const { points, x = 0, y = 0 } = drawing.edge(from, to) as Partial<Point> & { points: Point[] };
      const course = from === to ? loopOn(drawing.node(from) as Point & Size) : points;
      return { id: edgeId(from, to), points: course, label, labelAt: { x, y }, catches };
    }),
  };
}

/** dagre leaves room to the right of a node for an edge to itself, but gives points that miss the node. */
function loopOn({ x, y, width }: Point & Size): Point[] {
  const side = x + width / 2;
  return [
    { x: side, y: y - 10 },
    { x: side + 22, y: y - 14 },
    { x: side + 22, y: y + 14 },
    { x: side, y: y + 10 },
  ];
}

/** The journal says where a run went and not by which edge, so edges to one target are drawn as one. */
function linksOf({ edges }: NodeInfo): { to: string; label: string; catches: boolean }[] {
  return [...new Set(edges.map(({ to }) => to))].map((to) => {
    const same = edges.filter((edge) => edge.to === to);
    const label = same
      .map((edge) => edge.label)
      .filter(Boolean)
      .join(' | ');
    return { to, label, catches: same.every(({ catches }) => catches !== undefined) };
  });
}

function measure(node: NodeInfo, id: string): Size & Pick<Box, 'inner'> {
  const own = Math.max(104, widthOf(node.name, 13) + 44, widthOf(captionOf(node), 11) + 28);
  if (node.subgraphs.length === 0) return { width: own, height: 42, inner: [] };
  const layouts = node.subgraphs.map((graph, index) => layOut(graph, subgraphId(id, index)));
  const across = layouts.reduce((sum, layout) => sum + layout.width + PADDING, -PADDING);
  const width = Math.max(own, across + 2 * PADDING);
  let x = (width - across) / 2;
  const inner = layouts.map((layout) => {
    const placed = { ...layout, x, y: HEADER };
    x += layout.width + PADDING;
    return placed;
  });
  return { width, height: HEADER + Math.max(...layouts.map(({ height }) => height)) + PADDING / 2, inner };
}

function widthOf(label: string, pixels: number): number {
  if (!ruler) return label.length * pixels;
  ruler.font = `600 ${pixels}px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(shortened(label)).width;
}
