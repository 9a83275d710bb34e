// `npm run api`: writes api/*.api.md for each entry point that is promised (docs/compatibility.md), from its built types.
// With --check, fails if one is out of date.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { CompilerState, Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { readJson, root, workspaceFolders } from './repo/commands.js';

const UNSTABLE_ENTRIES = ['./unstable', './testing'];

const packages = workspaceFolders().map((folder) => ({ folder, ...readJson(join(folder, 'package.json')) }));
const internal = packages.filter((each) => each.private || each.description.startsWith('Internal to Squall.'));

const entries = packages
  // The command's modules are for `node --import`, and export nothing.
  .filter((each) => !internal.includes(each) && each.name !== '@squall/cli')
  .flatMap(({ folder, exports }) =>
    Object.entries(exports)
      .filter(([path]) => !UNSTABLE_ENTRIES.includes(path))
      .map(([path, { types }]) => ({ folder, types: join(folder, types), name: path.slice(2) || 'index' })),
  );

const scratch = mkdtempSync(join(tmpdir(), 'squall-api-'));
const silent = { default: { logLevel: 'none', addToApiReportFile: false } };
const compilerOptions = { module: 'NodeNext', lib: ['ESNext'], types: ['node'], strict: true, skipLibCheck: true };

const configOf = ({ folder, types }) =>
  ExtractorConfig.prepare({
    packageJsonFullPath: join(folder, 'package.json'),
    configObject: {
      projectFolder: root,
      mainEntryPointFilePath: types,
      // What a promised entry point takes from these is promised too, so it is written out in full.
      bundledPackages: internal.map(({ name }) => name),
      newlineKind: 'lf',
      compiler: { overrideTsconfig: { compilerOptions, files: [types] } },
      apiReport: {
        enabled: true,
        reportFileName: 'report',
        reportFolder: scratch,
        reportTempFolder: scratch,
        // What an export's type mentions is public too.
        includeForgottenExports: true,
      },
      messages: { extractorMessageReporting: silent, tsdocMessageReporting: silent },
    },
  });

const compilerState = CompilerState.create(configOf(entries[0]), {
  additionalEntryPoints: entries.map(({ types }) => types),
});

/** Whether a member has a comment is no part of the API. */
function reportOf(entry) {
  Extractor.invoke(configOf(entry), {
    compilerState,
    localBuild: true,
    messageCallback: (message) => (message.handled = true),
  });
  const report = readFileSync(join(scratch, 'report.api.md'), 'utf8');
  return report.replace(/^ *\/\/ (@public|\(undocumented\)|\(No @packageDocumentation).*\n/gm, '');
}

const stale = [];
for (const entry of entries) {
  const [file, report] = [join(entry.folder, 'api', `${entry.name}.api.md`), reportOf(entry)];
  if (existsSync(file) && readFileSync(file, 'utf8').replaceAll('\r\n', '\n') === report) continue;
  stale.push(relative(root, file));
  if (process.argv.includes('--check')) continue;
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, report);
}
rmSync(scratch, { recursive: true });

if (!process.argv.includes('--check'))
  console.log(stale.map((file) => `Wrote ${file}`).join('\n') || 'No API has changed');
else if (stale.length > 0) {
  console.error(
    `The public API has changed. If that is meant, run \`npm run api\` and commit:\n  ${stale.join('\n  ')}`,
  );
  process.exitCode = 1;
}
