import { CompileError, type CompileErrorCode, type SourceLocation } from '@squall/core';
import type { Origin } from '@squall/ir';
import type { UserFunction } from './contract.js';
import { isPartOfNode, locate } from './source/index.js';

export interface SourceText {
  readonly fn: UserFunction;
  readonly text: string;
}

/** A place in a function's text, reached through a chain of inlined calls. */
export class Site implements Origin {
  private cachedKey?: string;

  constructor(
    readonly source: SourceText,
    readonly offset: number,
    readonly caller?: Site,
    private readonly end = offset,
  ) {}

  /** The same for this place and chain of calls, each time that it is evaluated. */
  get key(): string {
    return (this.cachedKey ??= `${this.caller?.key ?? ''}/${this.source.text.length}:${this.offset}-${this.end}`);
  }

  /** The same place under another identity, as a loop's origin needs. */
  copy(): Site {
    return new Site(this.source, this.offset, this.caller, this.end);
  }

  locate(): SourceLocation {
    const call = this.caller?.locate();
    return locate(this.source.fn, this.source.text, this.offset, call ? [call, ...call.callers] : []);
  }
}

/** A `CompileError` that has no location yet. The translation adds the place that it had reached. */
export class Refusal extends Error {
  constructor(
    readonly code: CompileErrorCode,
    message: string,
    readonly hint?: string,
    cause?: unknown,
  ) {
    super(message, { cause });
  }

  at(site: Site | undefined): CompileError {
    const entry = entryIntoNode(site);
    if (entry) {
      return new CompileError('UNSUPPORTED', `A kernel cannot call ${entry.source.fn.name}, which is part of Node`, {
        location: entry.caller!.locate(),
        hint: 'Call it on the host, or write out what it does: a loop over the bytes, or an if that throws.',
      });
    }
    const { code, message, hint, cause } = this;
    return new CompileError(code, message, { location: site?.locate(), hint, ...(cause ? { cause } : {}) });
  }
}

/** The outermost of Node's own functions among the calls that lead here. What is wrong inside it means nothing to a user. */
function entryIntoNode(site: Site | undefined): Site | undefined {
  if (!site?.caller) return undefined;
  return entryIntoNode(site.caller) ?? (isPartOfNode(site.source.fn) ? site : undefined);
}

export function refuse(code: CompileErrorCode, message: string, hint?: string): never {
  throw new Refusal(code, message, hint);
}

export function unsupported(message: string, hint?: string): never {
  refuse('UNSUPPORTED', message, hint);
}

export function refuseStrings(): never {
  unsupported(
    'A kernel cannot use strings as data',
    'Encode the text on the host, as with new TextEncoder().encode(text), and pass the bytes.',
  );
}

export function refuseGrowth(): never {
  unsupported(
    'A kernel cannot grow or shrink an array',
    'Allocate a typed array of the largest size needed, and count the elements in use.',
  );
}

export const tooLarge = (what: string): Refusal =>
  new Refusal('LIMIT_EXCEEDED', what, 'Split it into several kernels, or replace repeated code with a loop.');

export function refuseSize(what: string): never {
  throw tooLarge(what);
}
