/**
 * The cases themselves, for `squall test`. Any release may change this.
 * @packageDocumentation
 */
export { conformanceCases } from './cases/index.js';
export { runConformance, type CaseResult } from './run-conformance.js';
