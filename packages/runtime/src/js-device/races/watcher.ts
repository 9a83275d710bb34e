/** Follows one launch, which runs its groups and loops in order, and throws at what would go wrong if it did not. */
import type { KernelError, Triple, TypedArray } from '@squall/core';
import type { Scalar } from '@squall/ir';
import { Grid, Iteration, WorkItem, type NamedActor } from './actors.js';
import { divergence, race, unwrittenRead, type Scope } from './findings.js';
import { PendingCopies, type Copied } from './pending-copies.js';
import { Shadows, type Visit } from './shadow.js';
import type { Sites } from './sites.js';

function wouldChange(array: { [index: number]: Scalar }, index: number, value: Scalar): boolean {
  const old = array[index];
  array[index] = value;
  const stored = array[index];
  array[index] = old;
  return !Object.is(old, stored);
}

/** What the work-items of a group share. It runs to its end, since a later finding may be the cause of an earlier one. */
class Group {
  readonly locals = new Shadows([]);
  readonly copies = new PendingCopies();
  readonly witnesses: Witness[] = [];
  /** The barriers that it passes, each with the first to arrive. */
  readonly barriers: { readonly site: number; readonly name: string }[] = [];
  divergence?: KernelError;
  race?: KernelError;
  unwrittenRead?: KernelError;
}

/** What the code of one work-item calls. */
class Witness {
  readonly local: WorkItem;
  private readonly global: WorkItem;
  /** Its copies that may be under way, oldest first. The last batch is still open. */
  private readonly batches: Copied[][] = [[]];

  constructor(
    private readonly watcher: RaceWatcher,
    private readonly group: Group,
    id: number,
  ) {
    this.local = new WorkItem(id, watcher.grid, group.locals);
    this.global = new WorkItem(id, watcher.grid, watcher.globals);
  }

  get name(): string {
    return this.local.nameOf(this.local.id);
  }

  enter(loop: number): void {
    this.watcher.loops[loop].restart();
  }

  iterate(loop: number, counter: number): void {
    this.watcher.loops[loop].advance(counter);
  }

  barrier(site: number): void {
    const { group, watcher } = this;
    const { barriers } = watcher.sites;
    const first = (group.barriers[this.local.phase++] ??= { site, name: this.name });
    if (barriers[site].global) this.global.phase++;
    if (first.site !== site && !watcher.hasStopped)
      group.divergence ??= divergence(first.name, barriers[first.site], this.name, barriers[site]);
  }

  /** A copy that ends counts as a write now, so that the others need a barrier after this. */
  awaitCopies(pending: number): void {
    const { batches, group } = this;
    for (const copied of batches.splice(0, batches.length - pending).flat()) {
      const { position, array, index } = copied;
      group.copies.delete(copied);
      group.locals.of(array).visit(this.local, position, 'write', array, index, false);
    }
    batches.push([]);
  }

  /** `start` is where the user's array begins in `array`. Only a store has a `value`. */
  access(position: number, array: TypedArray, index: number, start: number, value?: Scalar): void {
    const { group, watcher } = this;
    if (watcher.hasStopped || group.race) return;
    const site = watcher.sites.accesses[position];
    const copying = site.isLocal ? group.copies.at(array, index) : undefined;
    if (copying) {
      const earlier = { name: copying.name, kind: 'write', site: watcher.sites.accesses[copying.position] } as const;
      group.race = race(
        `${site.array}[${index}]`,
        earlier,
        { name: this.name, kind: site.sharers[0].kind, site },
        'copy',
      );
      return;
    }
    if (site.isCopy) this.batches.at(-1)!.push(group.copies.add({ name: this.name, position, array, index }));
    for (const { loop, kind } of site.sharers) {
      const actor: NamedActor = loop === undefined ? this[site.isLocal ? 'local' : 'global'] : watcher.loops[loop];
      const shadow = actor.shadows.of(array);
      if (site.isLocal && kind !== 'write' && !shadow.isWritten(array, index))
        group.unwrittenRead ??= unwrittenRead(`${site.array}[${index}]`, this.name, site);
      const changes = kind !== 'write' || wouldChange(array, index, value!);
      const rival = shadow.visit(actor, position, kind, array, index, changes);
      if (!rival) continue;
      const earlier = { name: actor.nameOf(rival.id), kind: rival.kind, site: watcher.sites.accesses[rival.site] };
      const later = { name: actor.nameOf(actor.id), kind, site };
      group.race = race(`${site.array}[${index - start}]`, earlier, later, this.scopeOf(actor, rival));
      if (loop !== undefined) throw group.race;
    }
  }

  /** After a fault, work-items leave early, which is not to be held against them. */
  stop(): void {
    this.watcher.hasStopped = true;
  }

  private scopeOf(actor: NamedActor, rival: Visit): Scope {
    const { grid } = this.watcher;
    if (actor !== this.global) return actor === this.local ? 'local' : 'loop';
    return grid.groupOf(rival.id) === grid.groupOf(actor.id) ? 'group' : 'grid';
  }
}

export class RaceWatcher {
  readonly grid: Grid;
  readonly globals: Shadows;
  readonly loops: readonly Iteration[];
  hasStopped = false;
  private group = new Group();
  private items = 0;

  constructor(
    readonly sites: Sites,
    groupCount: Triple,
    groupSize: Triple,
    views: readonly TypedArray[],
  ) {
    this.grid = new Grid(groupCount, groupSize);
    this.globals = new Shadows(views);
    this.loops = sites.loops.map(({ counter }) => new Iteration(counter, new Shadows(views)));
  }

  /** Work-items and groups come in order, with x fastest. */
  nextItem(): Witness {
    const witness = new Witness(this, this.group, ++this.items);
    this.group.witnesses.push(witness);
    return witness;
  }

  endGroup(): void {
    const { group } = this;
    const early = group.witnesses.find(({ local }) => local.phase < group.barriers.length);
    if (early && !this.hasStopped) {
      const { site, name } = group.barriers[early.local.phase];
      group.divergence ??= divergence(name, this.sites.barriers[site], early.name);
    }
    const finding = group.divergence ?? group.race ?? group.unwrittenRead;
    if (finding) throw finding;
    this.group = new Group();
  }
}
