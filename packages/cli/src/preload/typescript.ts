/**
 * For `node --import`: lets Node run TypeScript.
 * @packageDocumentation
 */
import { register } from 'node:module';

// First, so that tsx asks it.
register('./top-level-await.js', import.meta.url);
await import(import.meta.resolve('tsx'));
