import { openSync, writeSync } from 'node:fs';
import type { Profile } from '@squall/runtime';

const [START, END] = ['{"version":1,"profiles":[', '\n]}\n'];

/** The file is whole JSON after every profile, so a program that is killed loses none. */
export class ProfileFile {
  private descriptor?: number;
  private end = 0;
  private separator = '\n';

  /** With `now`, the file is written even if no profile comes, so that an earlier run's is not taken for this one's. */
  constructor(
    private readonly file: string,
    now: boolean,
  ) {
    if (now) this.append('');
  }

  add(profile: Profile): void {
    this.append(this.separator + JSON.stringify(profile));
    this.separator = ',\n';
  }

  private append(text: string): void {
    this.descriptor ??= openSync(this.file, 'w');
    this.end += writeSync(this.descriptor, (this.end === 0 ? START : '') + text + END, this.end) - END.length;
  }
}
