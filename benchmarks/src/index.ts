// What `squall bench` needs. The rest of the suite, with its peers and charts, runs only in a checkout.
export { SIZES, type Benchmark, type Size } from './suite/benchmark.js';
export { BENCHMARKS } from './suite/catalogue.js';
export { Reference } from './suite/reference.js';
export { bestOf } from './suite/runners/runner.js';
