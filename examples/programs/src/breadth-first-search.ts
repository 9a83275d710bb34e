// Breadth-first search, a level at a time. Threads claim vertices with JavaScript's own atomics.
import { parallel } from '@squall/api';
import { check, largestDifference } from './support/check.js';
import { bestRun, printBeside, runBothWays } from './support/measure.js';
import { readOptions } from './support/options.js';
import { randomFrom } from './support/random.js';

const UNSEEN = -1;

/** The edges from a vertex lie side by side in `targets`. */
class Graph {
  constructor(
    readonly starts: Int32Array,
    readonly targets: Int32Array,
  ) {}

  get size(): number {
    return this.starts.length - 1;
  }

  neighboursOf(vertex: number): Int32Array {
    return this.targets.subarray(this.starts[vertex], this.starts[vertex + 1]);
  }
}

/** Gives the count of edges from the source to each vertex. */
function search(graph: Graph, source: number): Int32Array {
  const depths = new Int32Array(graph.size).fill(UNSEEN);
  let [frontier, next] = [new Int32Array(graph.size), new Int32Array(graph.size)];
  depths[source] = 0;
  frontier[0] = source;
  for (let depth = 1, width = 1; width > 0; depth++) {
    const found = new Int32Array(1);
    for (const i of parallel(width)) {
      for (const vertex of graph.neighboursOf(frontier[i])) {
        if (depths[vertex] === UNSEEN && Atomics.compareExchange(depths, vertex, UNSEEN, depth) === UNSEEN)
          next[Atomics.add(found, 0, 1)] = vertex;
      }
    }
    [frontier, next, width] = [next, frontier, found[0]];
  }
  return depths;
}

/** What one would write for a single thread. */
function searchWithQueue({ size, starts, targets }: Graph, source: number): Int32Array {
  const [depths, queue] = [new Int32Array(size).fill(UNSEEN), new Int32Array(size)];
  [depths[source], queue[0]] = [0, source];
  for (let head = 0, tail = 1; head < tail; head++) {
    const from = queue[head];
    for (let edge = starts[from]; edge < starts[from + 1]; edge++) {
      if (depths[targets[edge]] !== UNSEEN) continue;
      depths[targets[edge]] = depths[from] + 1;
      queue[tail++] = targets[edge];
    }
  }
  return depths;
}

/** A few vertices have very many edges, in and out, as in a social network. */
function randomGraph(size: number, meanDegree: number): Graph {
  const random = randomFrom(2);
  const starts = new Int32Array(size + 1);
  for (let vertex = 0; vertex < size; vertex++)
    starts[vertex + 1] = starts[vertex] + Math.ceil(meanDegree / 2 / Math.sqrt(1 - random()));
  const targets = new Int32Array(starts[size]).map(() => size * random() ** 2);
  return new Graph(starts, targets);
}

const { vertices, degree } = readOptions({ vertices: 2_000_000, degree: 8 });
const graph = randomGraph(vertices, degree);
const makeArgs = (): [Graph, number] => [graph, 0];

console.log(`Breadth-first search: ${vertices} vertices and ${graph.targets.length} edges`);
const { squall } = await runBothWays(search, makeArgs);
const queued = await bestRun(searchWithQueue, makeArgs);
printBeside('Node', queued, squall, 'with a plain queue');

const deepest = squall.result.reduce((most, depth) => Math.max(most, depth));
check(largestDifference(squall.result, queued.result) === 0, `every depth, down to ${deepest}, is the queue's`);
