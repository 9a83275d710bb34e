/// <reference lib="esnext.disposable" preserve="true" />
// All of this is promised: see docs/compatibility.md.
export { CompileError, DeviceError, KernelContext, KernelError, parallel, SquallError } from '@squall/core';
export { atomicAdd, atomicMax, atomicMin } from '@squall/core';
export type {
  Accumulator,
  CompileErrorCode,
  DeviceErrorCode,
  FactorArray,
  FragmentLayout,
  FragmentPlace,
  KernelErrorCode,
  LeftFragment,
  RightFragment,
  Routine,
  SourceLocation,
  Target,
  TypedArray,
} from '@squall/core';
export { clamp, dotInt8x4, erf, fma, popcount, rsqrt } from '@squall/core';
export { float32FromBits, float32ToBits, float64FromBits, float64ToBits } from '@squall/core';
export { bfloat16FromBits, bfloat16ToBits, float16FromBits, float16ToBits } from '@squall/core';
export { float8E4M3FromBits, float8E4M3ToBits, float8E5M2FromBits, float8E5M2ToBits } from '@squall/core';
export { BFloat16Array, Float8E4M3Array, Float8E5M2Array, HalfArray, type NarrowFloatArray } from '@squall/core';
export { Image2D, Matrix2D, Matrix3D, Vector, VectorArray, Volume } from '@squall/core';
export type { ElementOf, FlatArray, LaneCount } from '@squall/core';
export { devices, offlineDevice, registerBackend, WorkerGrid1D, WorkerGrid2D, WorkerGrid3D } from '@squall/runtime';
export type {
  AccelerateOptions,
  Device,
  DeviceSelector,
  GridFunction,
  LaunchReport,
  LoopReport,
  Profile,
  ProfileEvent,
  ReconfigurationPolicy,
  Report,
  TaskProfile,
  WorkerGrid,
} from '@squall/runtime';
export { accelerate, type Accelerated } from './accelerate.js';
export { chromeTrace } from './chrome-trace.js';
export { DeviceArray, type DeviceArrayOptions } from './device-array.js';
export { ExecutionPlan, type ExecutionResult } from './execution-plan.js';
export type { ExportedKernel } from './exported.js';
export { GridScheduler } from './grid-scheduler.js';
export { param, type Param } from './param.js';
export type { PrebuiltArgument, PrebuiltKernel } from './prebuilt.js';
export { DataTransferMode, TaskGraph, type ImmutableTaskGraph } from './task-graph.js';
