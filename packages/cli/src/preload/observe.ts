/** Turns the settings into the runtime's observer. Nothing here may load the runtime, which looks for it as it loads. */
import type { ObservedTask, Observer, Profile } from '@squall/runtime';
import { say } from '../say.js';
import type { Settings } from '../settings/read.js';
import { JOB_VARIABLE, type Job } from './job.js';
import { Overrides } from './overrides.js';
import { besideOwners } from './ownership.js';
import { ProfileFile } from './profile-file.js';

type TaskListener = (task: ObservedTask) => void;

/** Calls the listeners once for each translation of a task, or for each on each device, however often it runs. */
function onceEach(listeners: readonly TaskListener[], byDevice: boolean): TaskListener {
  const seen = new WeakMap<object, Set<string>>();
  return (observed) => {
    const { program, device } = observed.task;
    const [keys, key] = [seen.get(program) ?? new Set<string>(), `${observed.id} ${byDevice && device.description.id}`];
    if (keys.has(key)) return;
    seen.set(program, keys.add(key));
    for (const listener of listeners) listener(observed);
  };
}

const describeProfile = ({ tasks = {}, device, totalNs, launches, compilations, bytesIn, bytesOut }: Profile): string =>
  `${Object.keys(tasks).join(', ')} ran on ${device} in ${(totalNs / 1e6).toFixed(3)} ms; launches: ${launches}, ` +
  `compilations: ${compilations}, bytes in: ${bytesIn}, bytes out: ${bytesOut}`;

function describeTask({ id, task, explain }: ObservedTask): string {
  const { name, driver, driverVersion } = task.device.description;
  return `${id} goes to ${name} (${driver} ${driverVersion})\n${explain()}`;
}

export async function observe(settings: Settings, isOwner = true): Promise<void> {
  const { debug, igv, profileFile, raceChecks, printKernels, printThreads, printCommands } = settings;
  const own = (file: string): string => (isOwner ? file : besideOwners(file));
  const overrides = new Overrides(settings.properties, isOwner);
  const profiles = profileFile ? new ProfileFile(own(profileFile), isOwner) : undefined;
  const job = JSON.parse(process.env[JOB_VARIABLE] ?? 'null') as Job | null;
  const listeners: TaskListener[] = [(task) => overrides.check(task)];
  if (debug) listeners.push((task) => say(describeTask(task)));
  if (job) listeners.push((await import('./perform-job.js')).performJob(job));

  const observer: Observer = {
    prints: { printKernels, printThreads, printCommands },
    compiler:
      igv && (await import('../igv/page-writer.js')).writePageAsItGrows({ ...igv, file: own(igv.file) }, isOwner),
    options(options, ids) {
      overrides.meet(ids);
      const profiler = settings.profiler ?? (options.profiler || (profiles || debug ? 'silent' : false));
      // The program may name the very hardware that is not here.
      const device = job?.offline ? undefined : options.device;
      return { ...options, device, ...(profiler && { profiler }), ...(raceChecks && { raceChecks }) };
    },
    overrides: (id) => overrides.of(id),
    prepared: onceEach(listeners, !job?.offline),
    finished(profile) {
      profiles?.add(profile);
      if (debug) say(describeProfile(profile));
    },
  };
  Reflect.set(globalThis, Symbol.for('squall.observer.v1'), observer);
}
