import { Option } from 'commander';

/** Only a single letter keeps its case. */
const gist = (spelling: string): string =>
  spelling.length === 2 ? spelling : spelling.replaceAll('-', '').toLowerCase();

/** An option that answers to `--printKernel`, `--print-kernel` and `-pk` alike, which commander's own would not. */
export class Flag extends Option {
  private readonly gists: readonly string[];

  constructor(flags: string, description: string, aliases: readonly string[] = []) {
    super(flags, description);
    this.gists = [this.long!, ...aliases].map(gist);
    this.flags = [...aliases.filter((alias) => !alias.startsWith('--')), flags].join(', ');
  }

  /** Commander finds options through this. */
  is(argument: string): boolean {
    return argument.startsWith('-') && this.gists.includes(gist(argument));
  }
}
