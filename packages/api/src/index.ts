/// <reference lib="esnext.disposable" preserve="true" />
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
export { float32FromBits, float32ToBits, float64FromBits, float64ToBits, fma, popcount } from '@squall/core';
export * from '@squall/core/data';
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
export { accelerate, type Accelerated, type CallArguments } from './accelerate.js';
export type { Transferable } from './arrays.js';
export { chromeTrace } from './chrome-trace.js';
export { DeviceArray, type DeviceArrayOptions, type WithDeviceArrays } from './device-array.js';
export { ExecutionPlan, type ExecutionResult } from './execution-plan.js';
export type { ExportedKernel } from './exported.js';
export { GridScheduler } from './grid-scheduler.js';
export type { LibraryArguments } from './library.js';
export { param, type Param } from './param.js';
export type { PrebuiltArgument, PrebuiltKernel } from './prebuilt.js';
export { DataTransferMode, TaskGraph, type ImmutableTaskGraph, type TaskArguments } from './task-graph.js';
