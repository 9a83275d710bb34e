import { accelerate } from '@squall/api';

enum Step {
  Up = 3,
}

function bump(a: Int32Array, picks: Int32Array): void {
  for (let i = 0; i < picks.length; i++) a[picks[i]] += Step.Up;
}

const a = new Int32Array(4);
await accelerate(bump)(a, Int32Array.of(Number(process.argv[2])));
console.log(a.join());
