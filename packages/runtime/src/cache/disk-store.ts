/**
 * Bytes by key, in a folder that any number of processes share without locks. An entry is a file that appears whole, by
 * a rename, and starts with a checksum of its key and contents. Whatever goes wrong is a miss.
 */
import { join } from 'node:path';
import { cacheFolder } from '@squall/backend-sdk/unstable';
import { verifiesEveryPhase } from '../compile/verification.js';
import { observer } from '../observer.js';
import { attempt } from './attempt.js';
import { digestOf, DIGEST_LENGTH } from './digest.js';

// An import would load all of the module's streams and promises too.
const fs = process.getBuiltinModule('node:fs');

const FOLDER = 'code-v1';
const LIMIT_BYTES = 256 * 2 ** 20;

/** A file takes whole blocks. */
const BLOCK_BYTES = 4096;
/** Gains a byte for each block that any process writes, so its size says when to sweep. */
const TALLY = 'tally';
/** Entries, and the temporary files that a killed process may leave. */
const OWN_FILE = new RegExp(`^[0-9a-f]{${DIGEST_LENGTH}}(\\.|$)`);

const blocksOf = (bytes: number): number => Math.ceil(bytes / BLOCK_BYTES);

/** Entries are run as code, so one that another user could have written is not read. */
function readTrusted(file: string): Buffer | undefined {
  const descriptor = fs.openSync(file, 'r');
  try {
    const { uid } = fs.fstatSync(descriptor);
    return uid === 0 || uid === (process.geteuid?.() ?? uid) ? fs.readFileSync(descriptor) : undefined;
  } finally {
    fs.closeSync(descriptor);
  }
}

export class DiskStore {
  /** A sweep leaves this many blocks free, and the next comes when they have been used. */
  private readonly headroom: number;

  constructor(
    private readonly folder: string,
    private readonly limitBytes = LIMIT_BYTES,
  ) {
    this.headroom = blocksOf(limitBytes / 8);
  }

  read(key: string): Buffer | undefined {
    const name = digestOf(key);
    const file = join(this.folder, name);
    const whole = attempt(() => readTrusted(file));
    if (!whole) return undefined;
    const contents = whole.subarray(DIGEST_LENGTH);
    if (whole.toString('latin1', 0, DIGEST_LENGTH) !== digestOf(name, contents)) return undefined;
    attempt(() => fs.utimesSync(file, new Date(), new Date()));
    return contents;
  }

  write(key: string, contents: Uint8Array): void {
    const blocks = blocksOf(DIGEST_LENGTH + contents.length);
    if (blocks > this.headroom) return;
    const name = digestOf(key);
    const temporary = join(this.folder, `${name}.${process.pid}-${Math.random().toString(36).slice(2)}`);
    try {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      this.makeRoom(blocks);
      const whole = Buffer.concat([Buffer.from(digestOf(name, contents), 'latin1'), contents]);
      fs.writeFileSync(temporary, whole, { mode: 0o600, flag: 'wx' });
      fs.renameSync(temporary, join(this.folder, name));
    } catch {
      attempt(() => fs.unlinkSync(temporary));
    }
  }

  private makeRoom(blocks: number): void {
    const tally = join(this.folder, TALLY);
    const marks = new Uint8Array(blocks);
    fs.appendFileSync(tally, marks, { mode: 0o600 });
    if (fs.statSync(tally).size <= this.headroom) return;
    fs.writeFileSync(tally, marks, { mode: 0o600 });
    this.sweep();
  }

  /** Removes the least recently used. Another process may be doing the same. */
  private sweep(): void {
    const files = fs.readdirSync(this.folder).flatMap((name) => {
      const path = join(this.folder, name);
      const stats = OWN_FILE.test(name) && attempt(() => fs.statSync(path));
      return stats ? [{ path, blocks: blocksOf(stats.size), used: stats.mtimeMs }] : [];
    });
    let room = Math.floor(this.limitBytes / BLOCK_BYTES) - this.headroom;
    for (const { path, blocks } of files.sort((a, b) => b.used - a.used))
      if ((room -= blocks) < 0) attempt(() => fs.unlinkSync(path));
  }
}

/** Absent where nothing is to be cached: a hit would skip the phases to be verified or shown, or files need a permission. */
export function openDiskStore(): DiskStore | undefined {
  if (verifiesEveryPhase() || observer?.compiler || process.permission) return undefined;
  return attempt(() => new DiskStore(join(cacheFolder(), FOLDER)));
}
