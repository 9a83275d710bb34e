/** A listing of IR as a graph. Solid edges carry values, and dashed ones join a loop or branch to its effects. */
import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel } from '@dagrejs/dagre';
import type { Listing } from '../src/igv/page-data.js';
import { html, keyOf, linkTo, svg } from './dom.js';

/** More take seconds to lay out, and cannot be read. */
const MOST_NODES = 300;
const SMALLEST_SCALE = 0.7;
const LONGEST_LABEL = 36;
const [CHARACTER_WIDTH, NODE_HEIGHT] = [6.7, 22];

const VALUE = /%(?:"(?:[^"\\]|\\.)*"|[\w$]+)(?:\.\d+)?/g;
const DEFINITION = new RegExp(`${VALUE.source}(?=: )`, 'g');
const USE = new RegExp(`${VALUE.source}(?=[,)])`, 'g');

interface Vertex {
  readonly id: string;
  readonly label: string;
  /** Its line in the listing. */
  readonly at: number;
  readonly isControl?: boolean;
  readonly inputs: readonly string[];
  readonly owner?: string;
}

function verticesOf({ lines }: Listing): Vertex[] {
  const definers = new Map<string, string>();
  const constants = new Map<string, string>();
  const owners: string[] = [];
  return lines.flatMap((text, at): Vertex[] => {
    const [id, depth, defined] = [String(at), text.search(/\S/) / 2, text.match(DEFINITION) ?? []];
    if (at === 0) return defined.map((name) => (definers.set(name, name), { id: name, label: name, at, inputs: [] }));
    const literal = / = const (.*)/.exec(text)?.[1];
    if (literal) return (constants.set(defined[0]!, literal), []);
    const isClosing = text.trimStart().startsWith('}');
    for (const name of defined) definers.set(name, isClosing ? owners[depth] : id);
    if (isClosing) return [];
    owners[depth] = id;
    const bare = text.trim().replace(/: [\w<>]+| \{.*$/g, '');
    const label = bare
      .replace(/^%\d+ = /, '')
      .replace(USE, (name) => constants.get(name) ?? (/^%\d/.test(name) ? '·' : name));
    const inputs = (text.replace(/ \{.*$/, '').match(USE) ?? []).flatMap((name) => definers.get(name) ?? []);
    const isControl = / \{( \|.*\|)?$/.test(text);
    return [
      { id, label, at, isControl, inputs, owner: isControl || defined.length === 0 ? owners[depth - 1] : undefined },
    ];
  });
}

const shorten = (label: string): string =>
  label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label;

/** Of one that is too large, only the ops of the selected lines are drawn. */
export function graphOf(listing: Listing, selected: ReadonlySet<string>): Element[] {
  const all = verticesOf(listing);
  const isSelected = ({ at }: Vertex): boolean => listing.places[at].some((place) => selected.has(keyOf(place)));
  const vertices = (all.length > MOST_NODES && all.some(isSelected) ? all.filter(isSelected) : all).slice(
    0,
    MOST_NODES,
  );
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>().setGraph({
    nodesep: 14,
    ranksep: 26,
    marginx: 12,
    marginy: 12,
  });
  for (const { id, label } of vertices)
    graph.setNode(id, { width: CHARACTER_WIDTH * shorten(label).length + 16, height: NODE_HEIGHT });
  for (const { id, inputs, owner } of vertices) {
    if (owner && graph.hasNode(owner)) graph.setEdge(owner, id, { kind: 'control' });
    for (const input of inputs) if (graph.hasNode(input)) graph.setEdge(input, id, { kind: 'value' });
  }
  layout(graph);

  const edges = graph.edges().map((edge) => {
    const { points = [], kind } = graph.edge(edge);
    return svg('polyline', { class: String(kind), points: points.map(({ x, y }) => `${x},${y}`).join(' ') });
  });
  const nodes = vertices.map(({ id, label, at, isControl }) => {
    const { x, y, width, height } = graph.node(id);
    return svg(
      'g',
      { class: isControl ? 'control' : '', transform: `translate(${x} ${y})`, ...linkTo(listing.places[at]) },
      [
        svg('title', {}, [listing.lines[at].trim()]),
        svg('rect', { x: -width / 2, y: -height / 2, width, height, rx: 4 }),
        svg('text', {}, [shorten(label)]),
      ],
    );
  });
  const arrow = svg('marker', { id: 'arrow', refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: 'auto' }, [
    svg('path', { d: 'M0,0 L6,3 L0,6 z' }),
  ]);
  const { width, height } = graph.graph();
  // It shrinks to fit its pane, as far as it can still be read.
  const size = { width, height, viewBox: `0 0 ${width} ${height}`, style: `min-width: ${SMALLEST_SCALE * width!}px` };
  const note = `${vertices.length} of ${all.length} ops are drawn. Click a line of the source to see its own.`;
  return [
    ...(vertices.length < all.length ? [html('p', {}, [note])] : []),
    svg('svg', size, [arrow, ...edges, ...nodes]),
  ];
}
