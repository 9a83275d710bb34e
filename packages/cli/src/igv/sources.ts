import { existsSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import type { Op, Origin } from '@squall/ir';
import type { PageData, Place } from './page-data.js';

/** Gathers the user's files, as ops turn out to come from them. */
export class Sources {
  readonly files: PageData['files'] = [];
  private readonly places = new WeakMap<Origin, Place[]>();

  /** The op's own line, and then those of the calls that lead to it. */
  placesOf({ origin }: Op): Place[] {
    if (!origin) return [];
    if (!this.places.has(origin)) {
      const location = origin.locate();
      this.places.set(
        origin,
        [location, ...location.callers].map((each) => this.add(each)),
      );
    }
    return this.places.get(origin)!;
  }

  private add({ file, line, functionName, frame }: ReturnType<Origin['locate']>): Place {
    const isOnDisk = file !== undefined && existsSync(file);
    const name = isOnDisk ? relative('', file) : (file ?? functionName);
    let at = this.files.findIndex((each) => each.name === name);
    if (at < 0)
      at =
        this.files.push({ name, lines: isOnDisk ? readFileSync(file, 'utf8').split(/\r\n|[\n\r\u2028\u2029]/) : [] }) -
        1;
    // Of code that has no file, only the lines in its frames are known.
    if (!isOnDisk)
      for (const [, number, text] of frame.matchAll(/^[> ] +(\d+) \| ?(.*)$/gm))
        this.files[at].lines[Number(number) - 1] = text;
    return [at, line];
  }
}
