import { elementOf, isFloat, type AtomicOperator, type ElementType, type OpOf } from '@squall/backend-sdk';
import { ELEMENTS } from '@squall/backend-sdk/unstable';
import { apply, get, set, type Instruction, type Local } from '../assembly/instruction.js';
import { access, addressOf, type Address } from './address.js';
import type { Body } from './body.js';
import { numberTypeOf } from './layout.js';

const UPDATES: Partial<Record<AtomicOperator, string>> = {
  add: 'add',
  and: 'and',
  or: 'or',
  xor: 'xor',
  exchange: 'xchg',
  compareExchange: 'cmpxchg',
};

export const hasAtomic = (operator: AtomicOperator, element: ElementType): boolean =>
  !isFloat(element) && (operator === 'load' || operator in UPDATES);

const stemOf = (element: ElementType): string => numberTypeOf(ELEMENTS[element].register);

/** What the name of an access says of an element that is narrower than its register. */
const narrowBits = (element: ElementType): number | undefined =>
  ELEMENTS[element].bytes < 4 ? ELEMENTS[element].bytes * 8 : undefined;

export const extensionOf = (element: ElementType): string => (element.startsWith('i') ? '_s' : '_u');

export function loadElement(element: ElementType, address: Address): Instruction {
  const bits = narrowBits(element);
  return access(`${stemOf(element)}.load${bits ? bits + extensionOf(element) : ''}`, address);
}

export const storeElement = (element: ElementType, address: Address, value: Instruction): Instruction =>
  access(`${stemOf(element)}.store${narrowBits(element) ?? ''}`, address, value);

export function lowerAtomic(body: Body, { operator, args }: OpOf<'atomic'>): Instruction {
  const [buffer, index, ...operands] = args;
  const element = elementOf(buffer.type);
  const bits = narrowBits(element);
  const name = operator === 'load' ? `load${bits ?? ''}` : `rmw${bits ?? ''}.${UPDATES[operator]}`;
  const op = `${stemOf(element)}.atomic.${name}${bits ? '_u' : ''}`;
  const old: Local = { type: numberTypeOf(ELEMENTS[element].register) };
  body.add(set(old, access(op, addressOf(body, buffer, index), ...operands.map((operand) => body.scalar(operand)))));
  return bits && extensionOf(element) === '_s' ? apply(`i32.extend${bits}_s`, get(old)) : get(old);
}
