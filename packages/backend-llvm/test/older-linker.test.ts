// It needs a process to itself: two libraries from conda-forge share their "unique" symbols, and break each other.
import { describe } from 'vitest';
import { testThrough } from './support/cases.js';

describe('through version 17 of LLVM', () => testThrough(process.env.SQUALL_TEST_LLVM_17 ?? '/absent', /^17$/));
