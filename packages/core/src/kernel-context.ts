import type { NarrowFloatArray } from './data/narrow-arrays.js';
import type { Accumulator, FactorArray, FragmentLayout, LeftFragment, RightFragment } from './fragments.js';
import { markIntrinsic } from './intrinsic.js';
import { outsideKernel } from './outside-kernel.js';
import type { TypedArray } from './typed-arrays.js';

type Widened<Value> = Value extends bigint ? bigint : number;

/** A work-item's view of its grid. Pass `new KernelContext()` as an argument; its members work only on a device. */
export class KernelContext {
  /** This work-item's index in the whole grid, along x. It counts from the grid's offset. */
  get globalIdx(): number {
    return outsideKernel('globalIdx');
  }

  /** This work-item's index in the whole grid, along y. */
  get globalIdy(): number {
    return outsideKernel('globalIdy');
  }

  /** This work-item's index in the whole grid, along z. */
  get globalIdz(): number {
    return outsideKernel('globalIdz');
  }

  /** This work-item's index in its group, along x. */
  get localIdx(): number {
    return outsideKernel('localIdx');
  }

  /** This work-item's index in its group, along y. */
  get localIdy(): number {
    return outsideKernel('localIdy');
  }

  /** This work-item's index in its group, along z. */
  get localIdz(): number {
    return outsideKernel('localIdz');
  }

  /** The index of this work-item's group, along x. */
  get groupIdx(): number {
    return outsideKernel('groupIdx');
  }

  /** The index of this work-item's group, along y. */
  get groupIdy(): number {
    return outsideKernel('groupIdy');
  }

  /** The index of this work-item's group, along z. */
  get groupIdz(): number {
    return outsideKernel('groupIdz');
  }

  /** The number of work-items in the whole grid, along x. */
  get globalGroupSizeX(): number {
    return outsideKernel('globalGroupSizeX');
  }

  /** The number of work-items in the whole grid, along y. */
  get globalGroupSizeY(): number {
    return outsideKernel('globalGroupSizeY');
  }

  /** The number of work-items in the whole grid, along z. */
  get globalGroupSizeZ(): number {
    return outsideKernel('globalGroupSizeZ');
  }

  /** The number of work-items in a group, along x. */
  get localGroupSizeX(): number {
    return outsideKernel('localGroupSizeX');
  }

  /** The number of work-items in a group, along y. */
  get localGroupSizeY(): number {
    return outsideKernel('localGroupSizeY');
  }

  /** The number of work-items in a group, along z. */
  get localGroupSizeZ(): number {
    return outsideKernel('localGroupSizeZ');
  }

  /** How many consecutive work-items of a group, counted with x fastest, make a subgroup. It is 32 on every device. */
  get subgroupSize(): number {
    return outsideKernel('subgroupSize');
  }

  /** This work-item's index in its subgroup. */
  get laneId(): number {
    return outsideKernel('laneId');
  }

  /** The index of this work-item's subgroup in its group. */
  get subgroupId(): number {
    return outsideKernel('subgroupId');
  }

  /** The number of subgroups in a group. */
  get subgroupCount(): number {
    return outsideKernel('subgroupCount');
  }

  /** Waits for the whole group, and makes its writes to local arrays visible. */
  localBarrier(): void {
    outsideKernel('localBarrier');
  }

  /** Waits for the whole group, and makes its writes to all arrays visible within the group. */
  groupBarrier(): void {
    outsideKernel('groupBarrier');
  }

  /** An array that the group shares. Its contents are unspecified until written. `length` may depend on the group size. */
  localArray<T extends TypedArray | NarrowFloatArray>(type: new (length: number) => T, length: number): T {
    return outsideKernel(`localArray(${type.name}, ${length})`);
  }

  /**
   * Starts to copy a constant number of elements into a local array. Nothing may touch them until this work-item has
   * called `awaitCopies`, and the rest of the group also needs a barrier after that.
   */
  copyAsync<T extends TypedArray | NarrowFloatArray>(
    _target: T,
    _targetStart: number,
    _source: T,
    _sourceStart: number,
    _length: number,
  ): void {
    outsideKernel('copyAsync');
  }

  /** Ends a batch of this work-item's copies, and waits for all but the last `pending` batches; by default, for all. */
  awaitCopies(_pending?: number): void {
    outsideKernel('awaitCopies');
  }

  /** The sum over the active lanes: those of the subgroup that make this call together. */
  subgroupAdd<T extends number | bigint>(_value: T): Widened<T> {
    return outsideKernel('subgroupAdd');
  }

  /** The least value among the active lanes, as `Math.min` finds it. */
  subgroupMin<T extends number | bigint>(_value: T): Widened<T> {
    return outsideKernel('subgroupMin');
  }

  /** The greatest value among the active lanes, as `Math.max` finds it. */
  subgroupMax<T extends number | bigint>(_value: T): Widened<T> {
    return outsideKernel('subgroupMax');
  }

  /** The sum over the active lanes up to and including this one. */
  subgroupScan<T extends number | bigint>(_value: T): Widened<T> {
    return outsideKernel('subgroupScan');
  }

  /** The sum over the active lanes before this one. */
  subgroupExclusiveScan<T extends number | bigint>(_value: T): Widened<T> {
    return outsideKernel('subgroupExclusiveScan');
  }

  /** The value of the lane `lane & 31`, or this lane's own if that one is not active. */
  subgroupShuffle<T extends number | bigint>(_value: T, _lane: number): Widened<T> {
    return outsideKernel('subgroupShuffle');
  }

  /** As `subgroupShuffle`, for a lane that all name. By default, it is the first active one. */
  subgroupBroadcast<T extends number | bigint>(_value: T, _lane?: number): Widened<T> {
    return outsideKernel('subgroupBroadcast');
  }

  /** An unsigned number, in which a lane's bit is set if it is active and its condition holds. */
  subgroupBallot(_condition: boolean): number {
    return outsideKernel('subgroupBallot');
  }

  /** A matrix of zeros that the subgroup holds. The sizes are constants and multiples of 16, or `columns` is 1. */
  accumulator(_type: Float32ArrayConstructor | Int32ArrayConstructor, _rows: number, _columns: number): Accumulator {
    return outsideKernel('accumulator');
  }

  /** Loads the left factor of a product. All the lanes of the subgroup must call it together, with the same layout. */
  loadLeft(_array: FactorArray, _layout: FragmentLayout): LeftFragment {
    return outsideKernel('loadLeft');
  }

  /** As `loadLeft`, for the right factor. */
  loadRight(_array: FactorArray, _layout: FragmentLayout): RightFragment {
    return outsideKernel('loadRight');
  }
}
markIntrinsic(KernelContext, 'KernelContext');
