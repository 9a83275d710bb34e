// Takes a benchmark's name, a size and a folder. It stores the problem there, and prints its description.
import type { Size } from '../benchmark.js';
import { BENCHMARKS } from '../catalogue.js';
import { storeProblem } from '../gpu/store-problem.js';

const [name, size, folder] = process.argv.slice(2);
const benchmark = BENCHMARKS.find((each) => each.name === name)!;
console.log(JSON.stringify(storeProblem(benchmark, size as Size, folder)));
