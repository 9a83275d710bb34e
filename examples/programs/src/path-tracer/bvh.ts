import type { Box, Ray, Sphere } from './shapes.js';

/** A leaf has `count` spheres from `first`. Any other node has none, and its children are at `first` and the next. */
interface Node {
  readonly box: Box;
  readonly first: number;
  readonly count: number;
}

const LEAF_SIZE = 2;
const MAX_DEPTH = 32;

/** A bounding volume hierarchy. The host builds it, and a kernel walks it. */
export class Bvh {
  private readonly nodes: Node[] = [];
  private readonly spheres: Sphere[] = [];

  constructor(spheres: readonly Sphere[]) {
    let used = 1;
    const build = (at: number, group: readonly Sphere[]): void => {
      const box = group.map((sphere) => sphere.box).reduce((all, each) => all.union(each));
      if (group.length <= LEAF_SIZE) {
        this.nodes[at] = { box, first: this.spheres.push(...group) - group.length, count: group.length };
        return;
      }
      const size = box.high.minus(box.low);
      const axis = (['x', 'y', 'z'] as const).reduce((longest, each) => (size[each] > size[longest] ? each : longest));
      const sorted = group.toSorted((a, b) => a.centre[axis] - b.centre[axis]);
      const first = (used += 2) - 2;
      this.nodes[at] = { box, first, count: 0 };
      build(first, sorted.slice(0, group.length >> 1));
      build(first + 1, sorted.slice(group.length >> 1));
    };
    build(0, spheres);
  }

  nearestHit(ray: Ray, within: number): { sphere: Sphere; distance: number } | undefined {
    let [nearest, distance] = [-1, within];
    const stack = new Int32Array(MAX_DEPTH);
    for (let depth = 1; depth > 0;) {
      const { box, first, count } = this.nodes[stack[--depth]];
      if (!box.isHit(ray, distance)) continue;
      if (count === 0) {
        stack[depth++] = first;
        stack[depth++] = first + 1;
      }
      for (let at = first; at < first + count; at++) {
        const next = this.spheres[at].distanceAlong(ray);
        if (next < distance) [nearest, distance] = [at, next];
      }
    }
    return nearest < 0 ? undefined : { sphere: this.spheres[nearest], distance };
  }
}
