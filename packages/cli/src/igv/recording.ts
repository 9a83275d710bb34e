import type { Artifact, KernelModule } from '@squall/backend-sdk';
import { allOps, isLoop, type Func, type Origin } from '@squall/ir';
import type { CompilerObserver } from '@squall/runtime';
import { linkCode, linkIr, type LinkedText } from './link-lines.js';
import type { Compilation, PageData, Stage } from './page-data.js';
import { Sources } from './sources.js';

type Subject = Parameters<CompilerObserver['began']>[0];

const FIRST_PHASE: Record<Subject, string> = { function: 'frontend', section: 'outline', kernel: 'schedule' };

/** Keeps what the compiler does, in the form that the page shows. */
export class Recording implements CompilerObserver {
  private readonly sources = new Sources();
  readonly data: PageData = { version: 1, files: this.sources.files, listings: [], compilations: [] };
  /** A loop is compiled long after its function, and is known by where its ops came from. */
  private readonly functions = new WeakMap<Origin, Stage>();
  private stage?: Stage;
  private listing?: number;
  private lowered?: number;

  constructor(private readonly lowTierOnly: boolean) {}

  began(subject: Subject, func: Func): void {
    const ops = allOps(func.body.ops).filter(({ origin }) => origin);
    const stage: Stage = { title: subject === 'section' ? 'loop' : `${subject} ${func.name}`, phases: [] };
    if (subject === 'function') for (const { origin } of ops) this.functions.set(origin!, stage);
    if (subject === 'section') {
      const [file, line] =
        ops
          .filter(isLoop)
          .flatMap((op) => this.sources.placesOf(op))
          .at(0) ?? [];
      const whole = ops.map(({ origin }) => this.functions.get(origin!)).find(Boolean);
      const title = file === undefined ? func.name : `${func.name}, ${this.data.files[file].name}:${line}`;
      this.data.compilations.push({ title, stages: whole && !this.lowTierOnly ? [whole] : [] });
      this.lowered = undefined;
    }
    // Each kernel of a loop is made from its last phase.
    this.listing = subject === 'kernel' ? this.lowered : undefined;
    this.stage = subject === 'kernel' || !this.lowTierOnly ? stage : undefined;
    if (this.stage && subject !== 'function') this.latest.stages.push(stage);
    this.phase(FIRST_PHASE[subject], func);
  }

  phase(name: string, func: Func, nanoseconds?: number): void {
    if (!this.stage) return;
    const before = this.listing;
    const text = linkIr(func);
    const isSame = before !== undefined && this.data.listings[before].lines.join('\n') === text.lines.join('\n');
    this.listing = isSame ? before : this.add(text);
    if (this.stage.title === 'loop') this.lowered = this.listing;
    this.stage.phases.push({ name, listing: this.listing, before, milliseconds: nanoseconds && nanoseconds / 1e6 });
  }

  emitted(device: string, module: KernelModule, artifact: Artifact, emit: (module: KernelModule) => Artifact): void {
    this.latest.code = { device, listing: this.add(linkCode(module, artifact, emit)) };
  }

  private get latest(): Compilation {
    return this.data.compilations.at(-1)!;
  }

  private add({ lines, ops }: LinkedText): number {
    const places = ops.map((own) => {
      const all = own.flatMap((op) => this.sources.placesOf(op));
      return [...new Map(all.map((place) => [place.join(), place])).values()];
    });
    return this.data.listings.push({ lines, places }) - 1;
  }
}
