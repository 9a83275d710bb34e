/** Thrown to begin a translation again, once one of its hopeful assumptions has failed. */
export const RESTART = Symbol('restart');

/** What earlier attempts at one translation found out, such as that a read is tested for absence. */
export class Lessons {
  private readonly learnt = new Set<string>();
  private readonly notes = new Set<string>();

  /** Lets a caller skip working out a lesson's name. */
  get isEmpty(): boolean {
    return this.learnt.size === 0;
  }

  has(lesson: string): boolean {
    return this.learnt.has(lesson);
  }

  /** Keeps a lesson for the next attempt. This one goes on, so that many lessons cost one restart. */
  note(lesson: string): void {
    if (!this.learnt.has(lesson)) this.notes.add(lesson);
  }

  restartIfNoted(): void {
    if (this.notes.size > 0) throw RESTART;
  }

  /** Starts the translation again, unless all of these were known when this attempt began. */
  require(...lessons: string[]): void {
    for (const lesson of lessons) this.note(lesson);
    this.restartIfNoted();
  }

  /** Learns a lesson between attempts, and tells whether it is new. */
  learn(lesson: string): boolean {
    this.note(lesson);
    return this.takeNotes();
  }

  /** Learns what the last attempt noted, and tells whether there was anything. */
  takeNotes(): boolean {
    const isWiser = this.notes.size > 0;
    for (const lesson of this.notes) this.learnt.add(lesson);
    this.notes.clear();
    return isWiser;
  }
}
