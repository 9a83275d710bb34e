import { createRequire } from 'node:module';

/** Squall's packages are released together, so this is the version of them all. */
export const { version } = createRequire(import.meta.url)('../package.json') as { version: string };
