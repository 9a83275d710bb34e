/** What the page shows, as it is embedded in it. */

/** A line of the user's source: the position of its file among `files`, and its number from 1. */
export type Place = readonly [file: number, line: number];

/** Text, and for each of its lines the places that it comes from. */
export interface Listing {
  readonly lines: readonly string[];
  readonly places: readonly (readonly Place[])[];
}

export interface Phase {
  readonly name: string;
  readonly milliseconds?: number;
  /** Its position among `listings`. A phase that changes nothing has the one before it. */
  readonly listing: number;
  /** The listing that it was made from. */
  readonly before?: number;
}

/** Phases that work on one thing, such as one kernel. */
export interface Stage {
  readonly title: string;
  readonly phases: Phase[];
}

/** One loop's way from the function to a device's code. */
export interface Compilation {
  readonly title: string;
  readonly stages: Stage[];
  /** Absent if the host runs the loop, or a phase failed. */
  code?: { readonly device: string; readonly listing: number };
}

export interface PageData {
  readonly version: 1;
  readonly files: { readonly name: string; readonly lines: string[] }[];
  readonly listings: Listing[];
  readonly compilations: Compilation[];
}
