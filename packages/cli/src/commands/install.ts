import { isCancel, multiselect } from '@clack/prompts';
import { BACKENDS, BUILT_IN } from '../backends/catalogue.js';
import { inspectMachine, recommend } from '../backends/detect.js';
import { findPackage, planInstall } from '../backends/project.js';
import { printJson, printTable, type JsonOption } from '../output.js';
import { say } from '../say.js';
import { choose, splitList, UsageError } from '../usage-error.js';

export interface InstallOptions extends JsonOption {
  readonly backend?: readonly string[];
  readonly yes?: boolean;
  readonly dryRun?: boolean;
}

const INSTALLABLE = BACKENDS.filter(({ name }) => name !== BUILT_IN);
const NAMES = INSTALLABLE.map(({ name }) => name);

function parseBackends(typed: readonly string[]): string[] {
  const names = splitList(typed.join()).map((name) => choose('backend', name, [...NAMES, BUILT_IN, 'all']));
  if (names.length === 0) throw new UsageError(`--backend needs some of: ${NAMES.join(', ')}`);
  return names.includes('all') ? NAMES : [...new Set(names)].filter((name) => name !== BUILT_IN);
}

async function ask(reasons: ReadonlyMap<string, string>): Promise<string[]> {
  const chosen = await multiselect({
    message: 'Which backends? Those that suit this machine are marked.',
    options: INSTALLABLE.map(({ name, runsOn }) => ({
      value: name,
      label: `${name.padEnd(7)} ${runsOn}`,
      hint: reasons.get(name),
    })),
    initialValues: [...reasons.keys()],
  });
  if (isCancel(chosen)) throw new UsageError('Nothing was installed');
  return chosen as string[];
}

export async function install({ backend, yes, dryRun, json }: InstallOptions): Promise<void> {
  const typed = backend && parseBackends(backend);
  const reasons = typed ? undefined : recommend(await inspectMachine());
  const found = reasons && INSTALLABLE.map(({ name, runsOn }) => ({ name, runsOn, suits: reasons.get(name) }));
  const mustAsk = reasons && !yes && !dryRun;
  const canAsk = process.stdin.isTTY && process.stdout.isTTY && !json;
  if (found && !json && !(mustAsk && canAsk))
    printTable(found, {
      Backend: ({ name }) => name,
      'Runs on': ({ runsOn }) => runsOn,
      'Suits this machine': ({ suits }) => suits ?? '',
    });
  if (mustAsk && !canAsk)
    throw new UsageError(
      `There is no terminal to ask at. Add --backend ${[...reasons.keys()].join()}, or --yes for the same`,
    );

  const backends = typed ?? (mustAsk ? await ask(reasons) : [...reasons!.keys()]);
  const actions = backends.length > 0 ? await planInstall(backends, json === true) : [];
  for (const action of actions) {
    say(`${dryRun ? 'would run' : 'running'} ${action.command}`);
    if (!dryRun) await action.perform();
  }
  if (json)
    return printJson({
      detected: found,
      backends,
      commands: actions.map(({ command }) => command),
      dryRun: dryRun === true,
    });
  if (dryRun) return;
  console.log(
    `Installed: ${backends.join(', ') || `nothing, since ${BUILT_IN} is built in`}. To see what works: squall doctor`,
  );
  if (!findPackage('@squall/api')) console.log('The project also needs @squall/api, which is what programs import.');
}
