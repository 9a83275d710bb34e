// Finds the edges in a PNG or JPEG file: grey, histogram equalisation, a Gaussian blur and Sobel's filter, as a task graph.
import { fileURLToPath } from 'node:url';
import { DataTransferMode, ExecutionPlan, TaskGraph } from '@squall/api';
import { blur, equalise, gaussian, sobel, toGrey } from './image-pipeline/filters.js';
import { check, largestDifference } from './support/check.js';
import { bestRun, inMs, printBeside, printLine, timed } from './support/measure.js';
import { readOptions } from './support/options.js';
import { newPicture, readPicture, writePicture } from './support/pictures.js';

const sample = fileURLToPath(new URL('../pictures/marbles.jpg', import.meta.url));
const { input, radius, out } = readOptions({ input: sample, radius: 3, out: 'edges.png' });
const photo = await readPicture(input);
const weights = gaussian(radius);
const newGrey = () => newPicture(photo.width, photo.height, 1);
const [grey, even, streaked, smooth, edges, expected] = Array.from({ length: 6 }, newGrey);

const graph = new TaskGraph('edges')
  .transferToDevice(DataTransferMode.FIRST_EXECUTION, weights)
  .transferToDevice(DataTransferMode.EVERY_EXECUTION, photo)
  .scratch(grey, even, streaked, smooth)
  .task('grey', toGrey, photo, grey)
  .task('equalise', equalise, grey, even)
  .task('across', blur, even, streaked, weights, 'across')
  .task('down', blur, streaked, smooth, weights, 'down')
  .task('sobel', sobel, smooth, edges)
  .transferToHost(DataTransferMode.EVERY_EXECUTION, edges);

function inNode(): void {
  toGrey(photo, grey);
  equalise(grey, even);
  blur(even, streaked, weights, 'across');
  blur(streaked, smooth, weights, 'down');
  sobel(smooth, expected);
}

console.log(`Image pipeline: ${photo.width}×${photo.height} pixels`);
await using plan = new ExecutionPlan(graph.snapshot()).withOptions({ requireParallel: true });
const execute = () => plan.execute();
const first = await timed(execute);
const squall = await bestRun(execute, (): [] => []);
printLine('Squall', `${inMs(squall.ms)} on ${squall.result.profile.device}; ${inMs(first.ms)} at the first execution`);
printBeside('Node', await bestRun(inNode, (): [] => []), squall, 'for the same functions');
await writePicture(out, edges);
check(largestDifference(edges.data, expected.data) === 0, "every pixel is Node's");
