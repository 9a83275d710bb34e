import { AssertionError } from 'node:assert';
import { inspect } from 'node:util';
import { conformanceCases, runConformance, type CaseResult } from '@squall/conformance/unstable';
import { chosenDevice } from '../backends/find-device.js';
import { printJson, printTable, type JsonOption } from '../output.js';
import { suggest, UsageError } from '../usage-error.js';

export interface TestOptions extends JsonOption {
  readonly verbose?: boolean;
  readonly list?: boolean;
}

const areaOf = ({ name }: { name: string }): string => name.split(': ')[0];

function namesMatching(filter: string): string[] {
  const names = conformanceCases.map(({ name }) => name);
  const matching = names.filter((name) => name.toLowerCase().includes(filter.toLowerCase()));
  if (matching.length > 0) return matching;
  const words = new Set(names.flatMap((name) => name.match(/\w{4,}/g) ?? []));
  throw new UsageError(`No case's name contains '${filter}'. ${suggest(filter, [...words, ...names])}`);
}

export async function test(filter: string, { json, verbose, list }: TestOptions): Promise<void> {
  const names = namesMatching(filter.trim());
  if (list) return json ? printJson({ cases: names }) : console.log(names.join('\n'));

  const describe = (error: unknown): string =>
    verbose ? inspect(error) : error instanceof AssertionError ? error.message : String(error);
  function print(result: CaseResult): void {
    if (result.status === 'failed')
      console.log(`FAIL ${result.name}\n${describe(result.error).replace(/^/gm, '    ')}`);
    else if (verbose) console.log(`ok   ${result.name}`);
  }
  const device = chosenDevice();
  if (!json)
    console.log(`Testing ${device.id} (${device.name}) with ${names.length} of ${conformanceCases.length} cases`);
  const { passed, failed, results } = await runConformance({
    device,
    filter: filter.trim(),
    onResult: json ? undefined : print,
  });
  if (failed > 0) process.exitCode = 1;
  if (json) {
    const cases = results.map((result) => ('error' in result ? { ...result, error: describe(result.error) } : result));
    return printJson({ device: device.id, passed, failed, cases });
  }
  const count = (area: string, status: string): number =>
    results.filter((result) => areaOf(result) === area && result.status === status).length;
  console.log();
  printTable([...new Set(results.map(areaOf))], {
    Area: (area) => area,
    Passed: (area) => count(area, 'passed'),
    Failed: (area) => count(area, 'failed'),
  });
  console.log(`\n${passed} passed, ${failed} failed`);
}
