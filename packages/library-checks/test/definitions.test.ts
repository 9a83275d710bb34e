// A device with no library compiles each routine's definition.
import { it } from 'vitest';
import { cases } from '../src/index.js';

it.for(cases)('$name', ({ run }) => run('js'));
