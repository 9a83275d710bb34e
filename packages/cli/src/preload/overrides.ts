import type { ObservedTask, TaskOverrides } from '@squall/runtime';
import { say } from '../say.js';
import type { Properties } from '../settings/properties.js';
import { suggest } from '../usage-error.js';

const graphOf = (id: string): string => id.split('.')[0];

/** Hands out the `-D` properties, and warns of those that have no effect. */
export class Overrides {
  private readonly unmatched: Set<string>;
  private readonly met = new Set<string>();

  constructor(
    private readonly properties: Properties,
    warns: boolean,
  ) {
    this.unmatched = new Set(warns ? properties.keys() : []);
    if (this.unmatched.size > 0) process.on('exit', () => this.warnOf([...this.unmatched]));
  }

  /** A task's own win over its graph's. */
  of(id: string): TaskOverrides {
    return { ...this.properties.get(graphOf(id)), ...this.properties.get(id) };
  }

  /** Takes the tasks of a plan, or one function. A name that its own graph lacks need not wait for the program's end. */
  meet(ids: readonly string[]): void {
    if (this.unmatched.size === 0) return;
    const graphs = ids.map(graphOf);
    for (const name of [...ids, ...graphs]) {
      this.met.add(name);
      this.unmatched.delete(name);
    }
    this.warnOf([...this.unmatched].filter((name) => graphs.includes(graphOf(name))));
  }

  check({ id, task }: ObservedTask): void {
    const { globalWork, localWork } = this.properties.get(id) ?? {};
    if ((globalWork || localWork) && !task.grid)
      say(`-D${id} sets a grid size to no effect: ${id} takes no KernelContext, so Squall chooses its grids`);
  }

  private warnOf(names: readonly string[]): void {
    for (const name of names) {
      this.unmatched.delete(name);
      say(`-D${name} names no task, graph or function that the program has made. ${suggest(name, [...this.met])}`);
    }
  }
}
