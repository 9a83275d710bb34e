import { describeConformance } from '@squall/conformance';
import { describe, it } from 'vitest';
import { testPrebuilt } from './support/prebuilt.js';
import { usePocl, wantsPocl } from './support/stand-ins.js';

usePocl();

describeConformance({ describe, it }, { label: 'spirv-opencl-pocl', device: 'spirv', expected: 'pocl-7', oneIn: 3 });

if (wantsPocl) testPrebuilt('kernel');
