import type { Place } from '../src/igv/page-data.js';

type Attributes = Record<string, string | number | boolean | undefined>;
type Child = Node | string;

/** Strings become text, and never markup. */
function fill<Made extends Element>(made: Made, attributes: Attributes, children: readonly Child[]): Made {
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) made.setAttribute(name, String(value));
  for (const child of children) made.append(child);
  return made;
}

export const html = (tag: string, attributes: Attributes = {}, children: readonly Child[] = []): HTMLElement =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag: string, attributes: Attributes = {}, children: readonly Child[] = []): SVGElement =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const byId = (id: string): HTMLElement => document.getElementById(id)!;

export const keyOf = (place: Place): string => place.join(':');

/** What ties an element to the lines of the source. */
export const linkTo = (places: readonly Place[]): Attributes => ({
  'data-places': places.map(keyOf).join(' ') || undefined,
});

export const line = (text: string, gutter: string | number, places: readonly Place[], kind = ''): HTMLElement =>
  html('div', { class: `line ${kind}`, 'data-gutter': gutter, ...linkTo(places) }, [text]);
