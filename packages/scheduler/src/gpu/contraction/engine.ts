/** What multiplies the terms that a group has staged in local memory: plain arithmetic, or matrix instructions. */
import type { ElementType, Value } from '@squall/ir';

type Values = readonly Value[];

/** Where the terms of one side lie, in a stage. */
export interface Panel {
  /** The values of the loop's body that are staged. */
  readonly terms: Values;
  readonly elements: readonly ElementType[];
  /** How many rows, or columns. */
  readonly extent: number;
  /** From one row or column to the next, and from one step to the next. */
  readonly strides: readonly [side: number, step: number];
  readonly length: number;
}

/** Plain data but for its values. */
export interface Tiling {
  readonly rows: number;
  readonly columns: number;
  /** The steps in a stage. */
  readonly depth: number;
  readonly groupSize: number;
  readonly residentGroups: number;
  /** More than two are filled by asynchronous copies. */
  readonly stages: number;
  readonly panels: readonly [rows: Panel, columns: Panel];
  /** The totals go through local memory in this many bands of rows, which have this pitch. */
  readonly bands: number;
  readonly pitch: number;
  readonly description: string;
}

/** An array in local memory, from an index on. */
export interface Area {
  readonly array: Value;
  readonly start: Value;
}

/** For each side, an area for each term. */
export type Stage = readonly (readonly Area[])[];

export interface Engine {
  /** A thread's totals before the first step. `initialAt` takes a row and a column of the tile. */
  begin(initialAt: (row: Value, column: Value) => Values): Values;
  /** A whole stage. */
  multiply(stage: Stage, totals: Values): Values;
  /** The first steps of a stage. Without this, a stage that is cut short is filled with zeros. */
  readonly multiplySome?: (stage: Stage, totals: Values, steps: Value) => Values;
  /** Stores a band of the tile, each of the loop's totals in its area. */
  spill(band: number, totals: Values, areas: readonly Area[]): void;
  /** The loop's results, from what was spilled and the values that the loop starts from. */
  finish(spilled: Values, initial: Values): Values;
}
