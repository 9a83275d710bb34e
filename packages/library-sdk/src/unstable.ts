/**
 * How Squall's own libraries check their options. Any release may change it.
 * @packageDocumentation
 */
export { option, readOptions, type Option } from './options.js';
