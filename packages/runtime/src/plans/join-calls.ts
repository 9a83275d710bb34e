/** Several calls as one call of one function, in which their loops can be fused as any function's are. */
import type { TypedArray } from '@squall/core';
import type { Call, Translation } from '@squall/frontend';
import { Builder, newValue, Rewriter, type Datum } from '@squall/ir';
import { seedOfStream } from '../calls/prepare.js';

function isSame(a: Datum, b: Datum): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') return Object.is(a, b);
  return a.buffer === b.buffer && a.byteOffset === b.byteOffset && a.length === b.length;
}

const inputsOfAll = (calls: readonly Call[], seed: number): Datum[] =>
  calls.flatMap((call, at) => call.inputs(seedOfStream(seed, at)));

export class Joint {
  readonly translation: Translation;
  private readonly parts: readonly Translation[];
  /** For each input of each call, the first that is the same. Those that are their own first are the parameters. */
  private readonly firsts: readonly number[];
  private readonly kept: readonly number[];
  /** By position among the inputs. */
  private readonly scratch: readonly (readonly [number, Datum])[];

  /** `mayVary` tells the numbers that may not stay equal, and `isScratch` the arrays that no other task touches. */
  constructor(calls: readonly Call[], mayVary: (number: Datum) => boolean, isScratch: (array: TypedArray) => boolean) {
    const parts = (this.parts = calls.map(({ translation }) => translation));
    const inputs = inputsOfAll(calls, 0.5);
    const own = parts.flatMap(({ func }) => func.body.params);
    // Equal sizes make indices alike. Other numbers gain nothing by being one parameter.
    const mayShare = (input: Datum): boolean =>
      typeof input === 'object' || (Number.isInteger(input) && Number(input) > 1 && !mayVary(input));
    this.firsts = inputs.map((input, at) =>
      mayShare(input)
        ? inputs.findIndex((other, first) => own[first].type === own[at].type && isSame(input, other))
        : at,
    );
    this.kept = this.firsts.filter((first, at) => first === at);

    const params = this.kept.map((at) => newValue(own[at].type, own[at].name));
    const args = this.firsts.map((first) => params[this.kept.indexOf(first)]);
    const build = new Builder();
    const name = [...new Set(parts.map(({ func }) => func.name))].join('_');
    const func = build.func(
      name,
      params,
      parts.flatMap(({ func: { results } }) => results),
      () =>
        parts.flatMap(({ func: part }) => new Rewriter(build).inline(part, args.splice(0, part.body.params.length))),
    );
    const data = this.kept.map((at) => inputs[at]);
    const isAlone = (array: TypedArray): boolean =>
      !data.some((other) => other !== array && typeof other === 'object' && other.buffer === array.buffer);
    const scratch = data.flatMap((datum, at) =>
      typeof datum === 'object' && isScratch(datum) && isAlone(datum) ? at : [],
    );
    this.scratch = scratch.map((param) => [this.kept[param], data[param]]);
    this.translation = {
      func,
      loops: [...new Set(parts.flatMap(({ loops }) => loops))],
      perWorkItem: false,
      hasNarrowFloats: parts.some(({ hasNarrowFloats }) => hasNarrowFloats),
      hasFloat64Array: parts.some(({ hasFloat64Array }) => hasFloat64Array),
      hasPlainArrays: false,
      scratch,
    };
  }

  /** Whether it stands for these calls too, which have the same buffers as those that it was made for. */
  suits(calls: readonly Call[]): boolean {
    if (!calls.every(({ translation }, at) => translation === this.parts[at])) return false;
    const inputs = inputsOfAll(calls, 0.5);
    const hasItsScratch = this.scratch.every(([at, array]) => isSame(inputs[at], array));
    return hasItsScratch && this.firsts.every((first, at) => isSame(inputs[first], inputs[at]));
  }

  /** Its value is an array of theirs. */
  callOf(calls: readonly Call[]): Call {
    const { translation, firsts, kept } = this;
    const writes = calls.flatMap(({ written }) => written);
    return {
      translation,
      memory: [...new Set(calls.flatMap(({ memory }) => memory))],
      written: kept.map((param) => firsts.some((first, at) => first === param && writes[at])),
      usesSeed: calls.some(({ usesSeed }) => usesSeed),
      typedRows: () => [],
      inputs(seed) {
        const inputs = inputsOfAll(calls, seed);
        return kept.map((at) => inputs[at]);
      },
      finish(results, written) {
        const rest = [...results];
        return calls.map((call) => call.finish(rest.splice(0, call.translation.func.results.length), written));
      },
    };
  }
}
