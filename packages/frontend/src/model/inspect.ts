import { unsupported } from '../diagnostics.js';
import { is, isCompound, isScalar, isString, MISSING, STALE, typeOfOperand } from './terms.js';
import type { Key, Struct, Term, View } from './terms.js';

/** What a struct itself holds under a key. */
export function readField(struct: Struct, key: Key): Term {
  const cell = struct.fields.get(key);
  if (cell?.value === STALE) {
    unsupported(
      `${String(key)} was written through a variable that may or may not refer to this same object`,
      'Copy the fields instead of the reference, as in best = { ...p }, or keep the data in a typed array.',
    );
  }
  return cell ? cell.value : MISSING;
}

/** Whether a view stands for a `Float16Array`, so that its buffer holds the bits of its elements. */
export const holdsHalves = ({ prototype }: View): boolean =>
  'Float16Array' in globalThis &&
  Object.create(prototype) instanceof (Reflect.get(globalThis, 'Float16Array') as typeof Uint16Array);

/** What `typeof` gives, for anything but a choice. */
export function typeName(term: Term): string {
  if (isScalar(term)) return typeOfOperand(term).replace('bool', 'boolean');
  if (isString(term)) return 'string';
  if (!isCompound(term)) return typeof term;
  if (term.kind === 'host') return typeof term.place.value;
  return term.kind === 'closure' || term.kind === 'bound' ? 'function' : 'object';
}

/** Words for a term in a message. */
export function describe(term: Term): string {
  if (term === undefined || term === null) return String(term);
  if (is(term, 'choice')) return [...new Set(term.options.map((option) => describe(option.term)))].join(' or ');
  if (is(term, 'range')) return 'the result of parallel()';
  if (is(term, 'grid')) return 'an array';
  if (is(term, 'view')) return term.prototype === DataView.prototype ? 'a DataView' : 'an array';
  if (is(term, 'struct') ? term.role === 'tuple' : is(term, 'host') && Array.isArray(term.place.value))
    return 'an array';
  const tag: unknown = is(term, 'host') && Reflect.get(term.place.value as object, Symbol.toStringTag);
  if (typeof tag === 'string' && typeName(term) === 'object') return `${/^[AEIO]/.test(tag) ? 'an' : 'a'} ${tag}`;
  return typeName(term) === 'object' ? 'an object' : `a ${typeName(term)}`;
}
