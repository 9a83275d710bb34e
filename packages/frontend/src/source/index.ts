export { readBoundFunction, readPrivateField, readScopes, type BoundFunction, type ScopeLookup } from './closures.js';
export { locate } from './locate.js';
export { isPartOfNode } from './scripts.js';
