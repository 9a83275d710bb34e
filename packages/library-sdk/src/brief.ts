import { inspect } from 'node:util';

export const brief = (value: unknown): string => inspect(value, { depth: 0, maxArrayLength: 3, breakLength: Infinity });
