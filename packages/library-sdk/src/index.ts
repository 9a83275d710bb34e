export { load, parallel, store } from '@squall/core';
export type { ArrayAccess, KernelCall, Library, NativeCall, Routine, RoutineCall } from '@squall/core';
export { floatTypeOf, operand, type FloatArray, type FloatType } from './arrays.js';
export { cudaLibrary, type CudaLibraryDescription } from './cuda-library.js';
export { defineRoutine, kernelCall } from './routine.js';
