/** A place in the user's source. */
export interface SourceLocation {
  /** The original file where a source map names one. Absent for code that has no file, such as `eval`'s. */
  readonly file?: string;
  /** From 1. */
  readonly line: number;
  /** From 1. */
  readonly column: number;
  readonly functionName: string;
  /** The lines around the place, with a caret under it. */
  readonly frame: string;
  /** The calls that lead here from the kernel, innermost first. */
  readonly callers: readonly SourceLocation[];
}

export function formatLocation({ file, line, column }: Pick<SourceLocation, 'file' | 'line' | 'column'>): string {
  return `${file ?? '<anonymous>'}:${line}:${column}`;
}

export type CompileErrorCode =
  | 'SYNTAX'
  | 'UNSUPPORTED'
  | 'UNRESOLVED_NAME'
  | 'TYPE_MISMATCH'
  | 'RECURSION'
  | 'OUTSIDE_ASSIGNMENT'
  | 'LIMIT_EXCEEDED'
  | 'LOOP_DEPENDENCE'
  | 'NOT_PARALLEL'
  | 'NO_F64'
  | 'CANNOT_BATCH'
  | 'INTERNAL';

export type KernelErrorCode =
  'OUT_OF_BOUNDS' | 'OVERFLOW' | 'INVALID_VALUE' | 'THROWN' | 'DATA_RACE' | 'DIVERGENT_BARRIER' | 'UNWRITTEN_READ';

export type DeviceErrorCode =
  'NO_SUCH_DEVICE' | 'OUT_OF_MEMORY' | 'DRIVER_FAILURE' | 'DEVICE_LIMIT' | 'BAD_BACKEND' | 'MISSING_LIBRARY';

const ERROR_NAMES = Symbol.for('squall.errorNames');

/** The names of an error class and of those that it extends. */
function namesFrom(type: object): string[] {
  return 'errorName' in type ? [type.errorName as string, ...namesFrom(Object.getPrototypeOf(type) as object)] : [];
}

/** The base of every error that is Squall's own. `code` is stable between releases; the message is not. */
export class SquallError extends Error {
  protected static readonly errorName: string = 'SquallError';
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    Object.defineProperties(this, {
      name: { value: new.target.errorName, writable: true, configurable: true },
      [ERROR_NAMES]: { value: namesFrom(new.target) },
    });
  }

  /** By name, because a backend may have loaded another copy of this package. */
  static override [Symbol.hasInstance](value: unknown): boolean {
    if (!Object.hasOwn(this, 'errorName')) return Function.prototype[Symbol.hasInstance].call(this, value);
    return (value as { [ERROR_NAMES]?: string[] } | undefined)?.[ERROR_NAMES]?.includes(this.errorName) ?? false;
  }
}

export interface LocatedErrorDetails {
  readonly location?: SourceLocation;
  /** What to write instead. */
  readonly hint?: string;
  readonly cause?: unknown;
}

function describe(message: string, { location, hint }: LocatedErrorDetails): string {
  const lines = [message];
  if (location) {
    lines.push(`  in ${location.functionName} (${formatLocation(location)})`);
    lines.push(...location.callers.map((call) => `  called from ${call.functionName} (${formatLocation(call)})`));
    lines.push('', location.frame);
  }
  if (hint) lines.push('', hint);
  return lines.join('\n');
}

/** An error that points at the user's source. */
abstract class LocatedError extends SquallError {
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
  readonly frame?: string;
  /** The helper calls that lead from the kernel to the line, innermost first. */
  readonly callers: readonly SourceLocation[];
  readonly hint?: string;

  constructor(code: string, message: string, details: LocatedErrorDetails) {
    super(code, describe(message, details), 'cause' in details ? { cause: details.cause } : undefined);
    this.file = details.location?.file;
    this.line = details.location?.line;
    this.column = details.location?.column;
    this.frame = details.location?.frame;
    this.callers = details.location?.callers ?? [];
    this.hint = details.hint;
  }
}

/** The function cannot be compiled. */
export class CompileError extends LocatedError {
  protected static override readonly errorName = 'CompileError';
  declare readonly code: CompileErrorCode;

  constructor(code: CompileErrorCode, message: string, details: LocatedErrorDetails = {}) {
    super(code, message, details);
  }
}

/** The kernel faulted while it ran. */
export class KernelError extends LocatedError {
  protected static override readonly errorName = 'KernelError';
  declare readonly code: KernelErrorCode;

  constructor(code: KernelErrorCode, message: string, details: LocatedErrorDetails = {}) {
    super(code, message, details);
  }
}

/** A device is missing, full or failing. */
export class DeviceError extends SquallError {
  protected static override readonly errorName = 'DeviceError';
  declare readonly code: DeviceErrorCode;

  constructor(code: DeviceErrorCode, message: string, options?: ErrorOptions) {
    super(code, message, options);
  }
}
