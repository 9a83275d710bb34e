import { devices } from '@squall/api';
import { backends } from '@squall/runtime';
import { backendNamed } from '../backends/catalogue.js';
import { formatBytes, printJson, printTable, type JsonOption } from '../output.js';

export function listDevices({ json }: JsonOption): void {
  const all = devices().map((device) => ({
    ...device,
    language: backendNamed(device.backend)?.language(device) ?? device.target.architecture,
  }));
  if (json) return printJson({ devices: all });
  printTable(all, {
    Index: ({ index }) => index,
    Id: ({ id }) => id,
    Type: ({ type }) => type,
    Name: ({ name }) => name,
    Memory: ({ memoryBytes }) => formatBytes(memoryBytes),
    'Work-group': ({ maxGroupSize, target }) => `${maxGroupSize} (${target.maxGroupShape.join('×')})`,
    Local: ({ localMemoryBytes }) => formatBytes(localMemoryBytes),
    Language: ({ language }) => language,
  });
  const absent = backends().filter((entry) => entry.devices.length === 0);
  if (absent.length > 0)
    console.log(`\nNo device for ${absent.map(({ name }) => name).join(', ')}. To learn why: squall doctor`);
}
