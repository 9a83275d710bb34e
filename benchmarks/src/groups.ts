// Times the examples' KernelContext kernels beside CUDA C and NVIDIA's libraries.
import { devices } from '@squall/api';
import { tilingFor } from '@squall/examples/groups/tensor-core-product';
import { Command } from 'commander';
import { markdownTable } from 'markdown-table';
import { attentionMatch, tensorCoreMatch, tiledMatch } from './groups/matches.js';
import { play } from './groups/play.js';
import { round } from './statistics.js';

const program: Command = new Command('groups')
  .description("Times the examples' KernelContext kernels beside CUDA C and NVIDIA's libraries")
  .argument('[backends...]', 'those to time', ['ptx', 'cuda'])
  .parse();

const rows = [['Kernel', 'Backend', 'µs', 'TFLOP/s', 'Rival', 'Its µs', 'Speed']];
for (const backend of program.processedArgs[0] as string[]) {
  const device =
    devices().find((each) => each.backend === backend && each.type === 'gpu') ??
    program.error(`There is no GPU for ${backend}`);
  for (const match of [tiledMatch(2048), tensorCoreMatch(4096, tilingFor(device)), attentionMatch(2048, 64)]) {
    try {
      const [ours, rival] = await play(match, { device: device.id, rounds: 7, repeats: 10 });
      const figures = [ours, match.operations / ours / 1e6].map((figure) => String(round(figure)));
      rows.push([
        match.name,
        backend,
        ...figures,
        match.rivalName,
        String(round(rival)),
        `${Math.round((100 * rival) / ours)}%`,
      ]);
      console.error(rows.at(-1)!.join(' | '));
    } catch (error) {
      console.error(`${match.name} failed on ${backend}: ${(error as Error).message}`);
      process.exitCode = 1;
    }
  }
}
console.log(markdownTable(rows));
