/** The panes of text. */
import { diffArrays, type ChangeObject } from 'diff';
import type { Listing, PageData } from '../src/igv/page-data.js';
import { html, keyOf, line } from './dom.js';

const CONTEXT_LINES = 2;
/** Past this, a phase is shown as having replaced everything. */
const MOST_EDITS = 2000;

export const textOf = ({ lines, places }: Listing): HTMLElement[] =>
  lines.map((text, at) => line(text, at + 1, places[at]));

/** One new op renumbers all that follow it, and one new loop indents them. Neither is a change. */
const shapeOf = (text: string): string => text.trim().replace(/([%^][\w$]*?)\.?\d+\b/g, '$1');

export function compare(before: Listing, after: Listing): ChangeObject<string[]>[] {
  const all = (value: readonly string[], added: boolean) => ({
    value: [],
    count: value.length,
    added,
    removed: !added,
  });
  const changes = diffArrays(before.lines.map(shapeOf), after.lines.map(shapeOf), { maxEditLength: MOST_EDITS });
  return changes ?? [all(before.lines, false), all(after.lines, true)];
}

export function changesOf(before: Listing, after: Listing): HTMLElement[] {
  let [old, now] = [0, 0];
  return compare(before, after).flatMap(({ added, removed, count }) => {
    const [{ lines, places }, start] = removed ? [before, old] : [after, now];
    if (!added) old += count;
    if (!removed) now += count;
    return lines.slice(start, start + count).map((text, offset) => {
      const at = start + offset;
      return line(text, added ? '+' : removed ? '−' : at + 1, places[at], added ? 'added' : removed ? 'removed' : '');
    });
  });
}

/** The lines that the listings come from, and those around them. */
export function sourceOf(files: PageData['files'], listings: readonly Listing[]): HTMLElement[] {
  const used = new Set(listings.flatMap(({ places }) => places.flat().map(keyOf)));
  return files.flatMap(({ name, lines }, file) => {
    const isUsed = (number: number): boolean => used.has(keyOf([file, number]));
    const isShown = (number: number): boolean =>
      Array.from({ length: 2 * CONTEXT_LINES + 1 }, (_, at) => number + at - CONTEXT_LINES).some(isUsed);
    const shown = lines.flatMap((text, at) => {
      if (isShown(at + 1)) return line(text ?? '', at + 1, isUsed(at + 1) ? [[file, at + 1]] : []);
      return at > 0 && isShown(at) ? line('', '⋮', []) : [];
    });
    return shown.length > 0 ? [html('h3', {}, [name]), ...shown] : [];
  });
}
