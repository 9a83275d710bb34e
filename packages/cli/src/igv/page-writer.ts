import { readFileSync, writeFileSync } from 'node:fs';
import type { CompilerObserver } from '@squall/runtime';
import { say } from '../say.js';
import type { Settings } from '../settings/read.js';
import type { PageData } from './page-data.js';
import { Recording } from './recording.js';

const TEMPLATE = new URL('../page.html', import.meta.url);

/** Writing may take a tenth of the time, at most. */
const PAUSE_FOR_EACH_MS_OF_WRITING = 10;

function writePage(file: string, data: PageData): void {
  // No text of the user's may end the element that holds it.
  const json = JSON.stringify(data).replaceAll('<', '\\u003c');
  writeFileSync(
    file,
    readFileSync(TEMPLATE, 'utf8').replace('"PAGE_DATA"', () => json),
  );
}

/** The page is written as the program goes, so one that is interrupted leaves a page too. */
export function writePageAsItGrows(
  { file, lowTierOnly }: NonNullable<Settings['igv']>,
  isOwner: boolean,
): CompilerObserver {
  const recording = new Recording(lowTierOnly);
  const { data } = recording;
  let notBefore = 0;
  let timer: NodeJS.Timeout | undefined;

  function write(): void {
    const start = performance.now();
    clearTimeout(timer);
    if (start < notBefore) return void (timer = setTimeout(write, notBefore - start).unref());
    writePage(file, data);
    notBefore = performance.now() + PAUSE_FOR_EACH_MS_OF_WRITING * (performance.now() - start);
  }

  process.on('exit', () => {
    if (data.compilations.length === 0) return isOwner && say('No loop was compiled, so there is no page to write');
    writePage(file, data);
    say(`Wrote ${file}`);
  });
  return {
    began: (...event) => recording.began(...event),
    phase: (...event) => recording.phase(...event),
    emitted: (...event) => (recording.emitted(...event), write()),
  };
}
