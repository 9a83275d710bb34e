import { registerBackend } from '@squall/api';
import { describeConformance } from '@squall/conformance';
import { createJsBackend, H100_TARGET } from '@squall/runtime';
import { describe, it } from 'vitest';

// A small GPU such as a phone's: no f64 and no subgroups.
const target = { ...H100_TARGET, f64: false, subgroupSize: 0, computeUnits: 4 };
registerBackend(createJsBackend({ name: 'narrow', target }));

describeConformance({ describe, it }, { label: 'no-f64-stand-in', device: 'narrow', oneIn: 4 });
