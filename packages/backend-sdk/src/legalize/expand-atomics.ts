import { CompileError } from '@squall/core';
import {
  asStored,
  bufferType,
  elementOf,
  ELEMENTS,
  isFloat,
  spaceOf,
  unsignedOf,
  type AddressSpace,
  type AtomicOperator,
  type Builder,
  type ElementType,
  type Pass,
  type Type,
  type Value,
} from '@squall/ir';
import { legalizingPass } from './pass.js';

export interface AtomicSupport {
  /** Whether the target has the operation. The rest need `load` and `compareExchange` on `u32`, or on `u64`. */
  native(operator: AtomicOperator, element: ElementType, space: AddressSpace): boolean;
}

/** Where an element lies among the words of its buffer. */
export interface Cell {
  readonly words: Value;
  readonly index: Value;
  extract(word: Value): Value;
  insert(word: Value, element: Value): Value;
}

const withSameBits = (build: Builder, value: Value, type: Type): Value =>
  isFloat(value.type) || isFloat(type) ? build.bitcast(value, type) : build.convert(value, type);

export function locate(build: Builder, buffer: Value, index: Value): Cell {
  const element = elementOf(buffer.type);
  const { bytes, register } = ELEMENTS[element];
  const wordType = unsignedOf(register);
  const view = bufferType(spaceOf(buffer.type), wordType);
  const words = view === buffer.type ? buffer : build.emit({ kind: 'reinterpret' }, [buffer], [view])[0];
  if (bytes >= 4) {
    return {
      words,
      index,
      extract: (word) => withSameBits(build, word, register),
      insert: (_, value) => withSameBits(build, value, wordType),
    };
  }
  const lanes = 4 / bytes;
  const shift = build.op('mul', build.op('and', build.convert(index, 'u32'), lanes - 1), bytes * 8);
  const mask = build.op('shl', 2 ** (bytes * 8) - 1, shift);
  return {
    words,
    index: build.op('shr', index, Math.log2(lanes)),
    extract: (word) => asStored(build, build.convert(build.op('shr', word, shift), 'i32'), element),
    insert(word, value) {
      const placed = build.op('and', build.op('shl', build.convert(value, 'u32'), shift), mask);
      return build.op('or', build.op('and', word, build.op('not', mask)), placed);
    },
  };
}

function combine(build: Builder, operator: Exclude<AtomicOperator, 'load'>, old: Value, operands: Value[]): Value {
  const [operand, replacement] = operands;
  const bits = (value: Value): Value =>
    withSameBits(build, value, unsignedOf(ELEMENTS[old.type as ElementType].register));
  if (operator === 'exchange') return operand;
  if (operator === 'compareExchange') return build.select(build.op('eq', bits(old), bits(operand)), replacement, old);
  if (isFloat(old.type) || (operator !== 'add' && operator !== 'mul')) return build.op(operator, old, operand);
  // Atomic arithmetic wraps, which signed arithmetic may not.
  return build.convert(build.op(operator, bits(old), bits(operand)), old.type);
}

function accessWord(build: Builder, operator: AtomicOperator, cell: Cell, ...operands: Value[]): Value {
  const type = ELEMENTS[elementOf(cell.words.type)].register;
  return build.emit({ kind: 'atomic', operator }, [cell.words, cell.index, ...operands], [type])[0];
}

/** Retries until no other work-item has changed the word in between, and gives the word as it was. */
function update(build: Builder, cell: Cell, change: (old: Value) => Value): Value {
  const first = accessWord(build, 'load', cell);
  return build.loop([first], [first.type], ([seen], done) => {
    const wanted = cell.insert(seen, change(cell.extract(seen)));
    build.if(build.op('eq', wanted, seen), [], () => build.exit(done, [seen]));
    const found = accessWord(build, 'compareExchange', cell, seen, wanted);
    build.if(build.op('eq', found, seen), [], () => build.exit(done, [seen]));
    return [found];
  })[0];
}

/**
 * Builds the atomics that a target lacks from compare-and-swap on the word that holds the element, so every `local`
 * array must be padded to whole words. Those on `private` memory become plain accesses.
 * It makes float `min` and `max`, so run it before `expandArithmetic`.
 */
export const expandAtomics = (support: AtomicSupport): Pass =>
  legalizingPass('expand-atomics', (op, rewriter) => {
    if (op.kind !== 'atomic') return undefined;
    const { operator } = op;
    const { build } = rewriter;
    const [buffer, index, ...given] = rewriter.args(op);
    const element = elementOf(buffer.type);
    const space = spaceOf(buffer.type);
    if (space !== 'private' && support.native(operator, element, space)) return undefined;

    const operands = given.map((operand) => asStored(build, operand, element));
    if (space === 'private') {
      const old = build.load(buffer, index);
      if (operator !== 'load') build.store(buffer, index, combine(build, operator, old, operands));
      return [old];
    }

    const { bytes, register } = ELEMENTS[element];
    const wordType = unsignedOf(register);
    if (!support.native(operator === 'load' ? 'load' : 'compareExchange', wordType, space)) {
      throw new CompileError('UNSUPPORTED', `This device has no atomic operations on ${bytes * 8}-bit elements`, {
        location: op.origin?.locate(),
        hint: 'Use an array of 32-bit elements, or another device.',
      });
    }
    const cell = locate(build, buffer, index);
    if (operator === 'load') return [cell.extract(accessWord(build, operator, cell))];
    const movesBits = bytes >= 4 && (operator === 'exchange' || operator === 'compareExchange');
    if (movesBits && support.native(operator, wordType, space)) {
      const words = operands.map((operand) => withSameBits(build, operand, wordType));
      return [cell.extract(accessWord(build, operator, cell, ...words))];
    }
    return [cell.extract(update(build, cell, (old) => combine(build, operator, old, operands)))];
  });
