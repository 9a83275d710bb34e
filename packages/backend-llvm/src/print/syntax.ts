/** How LLVM spells types and constants. Pointers are typed, which version 14 needs and the later ones still read. */
import {
  elementOf,
  isBuffer,
  isFloat,
  isVector,
  laneOf,
  lanesOf,
  type ElementType,
  type Scalar,
  type Type,
} from '@squall/backend-sdk';
import { ELEMENTS } from '@squall/backend-sdk/unstable';

export const elementType = (element: ElementType): string =>
  element === 'f32' ? 'float' : element === 'f64' ? 'double' : `i${8 * ELEMENTS[element].bytes}`;

/** `lane`, which is LLVM's type, with as many lanes as `model` has. */
export const shaped = (model: Type, lane: string): string => (isVector(model) ? `<${lanesOf(model)} x ${lane}>` : lane);

export function typeOf(type: Type): string {
  if (isBuffer(type)) return `${elementType(elementOf(type))}*`;
  const lane = laneOf(type);
  return shaped(type, lane === 'bool' ? 'i1' : elementType(lane as ElementType));
}

/** One of LLVM's types, as the name of an intrinsic has it: `<8 x float>*` is `p0v8f32`. */
export function mangled(type: string): string {
  if (type.endsWith('*')) return `p0${mangled(type.slice(0, -1))}`;
  const vector = /^<(\d+) x (.+)>$/.exec(type);
  if (vector) return `v${vector[1]}${mangled(vector[2])}`;
  return type === 'float' ? 'f32' : type === 'double' ? 'f64' : type;
}

/** Both widths are written as doubles, and a decimal must have a point. */
function floatLiteral(value: number): string {
  if (Number.isNaN(value)) return '0x7FF8000000000000';
  if (!Number.isFinite(value)) return value > 0 ? '0x7FF0000000000000' : '0xFFF0000000000000';
  return Object.is(value, -0) ? '-0.0' : String(value).replace(/^(-?\d+)(?=e|$)/, '$1.0');
}

export const literal = (value: Scalar, type: Type): string =>
  isFloat(type) ? floatLiteral(Number(value)) : `${value}`;

/** An operand together with its type, as most instructions take it. */
export interface Operand {
  readonly type: string;
  readonly text: string;
}

export const typed = ({ type, text }: Operand): string => `${type} ${text}`;

export const i32 = (value: number): Operand => ({ type: 'i32', text: `${value}` });

export const constantVector = (lane: string, values: readonly (number | string)[]): Operand => ({
  type: `<${values.length} x ${lane}>`,
  text: `<${values.map((value) => `${lane} ${value}`).join(', ')}>`,
});

export const zeros = (type: string): Operand => ({ type, text: 'zeroinitializer' });
