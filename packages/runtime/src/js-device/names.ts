import { ELEMENTS } from '@squall/ir';
import { SUPPORT_NAMES } from './support.js';

const KEYWORDS = `arguments async await break case catch class const continue debugger default delete do else enum eval
  export extends false finally for function if implements import in instanceof interface let new null of package private
  protected public return static super switch this throw true try typeof undefined var void while with yield`;
const GLOBALS = 'ArrayBuffer BigInt Error Infinity Math NaN Number Object WeakMap kernels RaceWatcher watch watcher';

const RESERVED = [
  ...`${KEYWORDS} ${GLOBALS}`.split(/\s+/),
  ...Object.values(ELEMENTS).map(({ array }) => array.name),
  ...SUPPORT_NAMES,
];

const LONGEST_NAME = 40;

/** Hands out distinct identifiers. This is the only way in which a user's text gets into generated code. */
export class Names {
  private readonly taken = new Set(RESERVED);
  private readonly lastSuffix = new Map<string, number>();

  fresh(wish = ''): string {
    const words = wish.slice(0, LONGEST_NAME).match(/\w+/g) ?? ['t'];
    const stem = words.join('_').replace(/^\d/, '_$&');
    let suffix = this.lastSuffix.get(stem) ?? 0;
    let name = stem;
    while (this.taken.has(name)) name = `${stem}_${++suffix}`;
    this.lastSuffix.set(stem, suffix);
    this.taken.add(name);
    return name;
  }
}
