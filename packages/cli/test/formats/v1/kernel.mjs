export function gather(scale, a, picks, out) {
  let sum = 0;
  for (let i = 0; i < picks.length; i++) {
    out[i] = scale * a[picks[i]];
    sum += out[i];
  }
  return sum;
}
