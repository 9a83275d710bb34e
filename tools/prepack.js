// Every package's `prepack`.
import { stage } from './repo/stage.js';

stage(process.cwd());
