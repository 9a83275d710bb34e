/** Variables in the URL of a preloaded module. The text has no character that a shell would split it at. */
import { parse, stringify } from 'node:querystring';
import type { Variables } from './options.js';

const SEPARATOR = ',';

const escape = (text: string): string =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

export const encodeVariables = (variables: Variables): string =>
  Object.keys(variables).length > 0 ? `?${stringify(variables, SEPARATOR, '=', { encodeURIComponent: escape })}` : '';

export const decodeVariables = (url: string): Variables => parse(new URL(url).search.slice(1), SEPARATOR) as Variables;
