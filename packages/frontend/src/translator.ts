import { CompileError } from '@squall/core';
import type { Call, TranslatorOptions, UserFunction } from './contract.js';
import { bindVariant, BoundCall, type Variant } from './host/binding.js';
import { History } from './host/history.js';
import { LIMITS } from './limits.js';
import { translate } from './translate.js';

/** Translates one function, once for each shape of arguments and captures that it is called with. */
export class Translator {
  /** Most recently used first. */
  private readonly variants: Variant[] = [];
  private readonly history = new History();

  constructor(
    private readonly fn: UserFunction,
    private readonly options: TranslatorOptions = {},
  ) {}

  /**
   * @throws CompileError if the function cannot be translated for these arguments.
   * @throws TypeError if one of its arrays is detached.
   */
  bind(args: readonly unknown[]): Call {
    try {
      return this.bindKnown(args) ?? this.bindNew(args);
    } finally {
      this.history.forgetScopes();
    }
  }

  /** Whether binding these arguments now would find all the values that the call has. It is far cheaper than binding. */
  isStillBound(call: Call, args: readonly unknown[]): boolean {
    try {
      return call instanceof BoundCall && call.isSameFor(args);
    } finally {
      this.history.forgetScopes();
    }
  }

  /** Whether another call has since left in one of this one's plain arrays what its translation does not allow for. */
  isOutdated(call: Call): boolean {
    return call instanceof BoundCall && call.isOutdated;
  }

  private bindKnown(args: readonly unknown[]): Call | undefined {
    const { variants } = this;
    for (let at = 0; at < variants.length; at++) {
      const call = bindVariant(variants[at], args);
      if (!call) continue;
      if (at > 0) variants.unshift(...variants.splice(at, 1));
      return call;
    }
    return undefined;
  }

  private bindNew(args: readonly unknown[]): Call {
    const variant = this.translate(args);
    const call = bindVariant(variant, args);
    if (!call) {
      throw new CompileError('UNSUPPORTED', 'A value that the kernel uses is different each time that it is read', {
        hint: 'Read it once on the host, and pass it as an argument.',
      });
    }
    if (this.variants.unshift(variant) > LIMITS.variants) this.variants.pop();
    return call;
  }

  private translate(args: readonly unknown[]): Variant {
    try {
      return translate(this.fn, args, this.history, this.options);
    } catch (error) {
      if (!(error instanceof CompileError) || !this.history.sawChanges) throw error;
      // A capture that became a parameter may be needed as a constant, such as the depth of a recursion.
      return translate(this.fn, args, this.history, { ...this.options, specialiseAll: true });
    }
  }
}
