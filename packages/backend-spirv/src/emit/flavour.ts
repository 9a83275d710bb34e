/** SPIR-V is two languages with one syntax: shaders for Vulkan, and kernels for OpenCL. This is all that differs. */
import type { ElementType, Kernel, MachineType, Op, Pass, PureKind, Target, Value } from '@squall/backend-sdk';
import type { KernelModule, OpOf, Type } from '@squall/backend-sdk';
import type { Enumerant } from '../binary/grammar.js';
import type { Id, ModuleWriter } from '../binary/module-writer.js';
import type { FunctionWriter } from './function-writer.js';

export type Precision = KernelModule['precision'];

export interface Flavour {
  minorVersion(module: KernelModule): number;
  readonly executionModel: Enumerant<'ExecutionModel'>;
  passes(target: Target, precision: Precision): readonly Pass[];
  /** Those that simplifying must not follow. */
  finalPasses(target: Target): readonly Pass[];
  /** A module with its capabilities and memory model. */
  beginModule(module: KernelModule): ModuleWriter;
  /** Sets the entry point's modes, and defines the values of its parameters. */
  beginEntry(writer: FunctionWriter, kernel: Kernel, target: Target, module: KernelModule): Environment;
}

/** Where elements are in memory. */
export interface Place {
  readonly pointer: Id;
  /** It may be an integer that holds the bits of the buffer's element. */
  readonly stored: ElementType;
  /** Absent where the pointer is no address. */
  readonly alignment?: number;
  /** Whether the access must say that barriers order it. */
  readonly isNonPrivate?: boolean;
}

/** How one entry point does what the flavours do differently. */
export interface Environment {
  /** What stands for a buffer in a variable or a selection. */
  bufferType(type: Type): Id;
  allocate(alloc: Op): void;
  reinterpret(op: Op): void;
  locate(buffer: Value, index: Value, lanes: number): Place;
  threadId(op: OpOf<'threadId'>): Id;
  barrierSemantics(ordersGlobalMemory: boolean): number;
  multiply?(op: OpOf<'multiplyMatrices'>): void;
  /** Emits a pure op on operands of `type`, unless the core instruction will do. */
  builtin(kind: PureKind, type: MachineType, args: readonly Id[], name?: string): Id | undefined;
  /** Decorates the result of a core instruction. */
  constrain(result: Id, op: Op): void;
}
