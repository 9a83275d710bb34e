const square = (x) => x * x;

export function saxpy(alpha, x, y) {
  for (let i = 0; i < y.length; i++) y[i] += alpha * x[i];
}

export function energy(a, picks) {
  let sum = 0; // </script><img src=x onerror="document.title='markup'"> $&
  for (let i = 0; i < picks.length; i++) {
    const x = a[picks[i]];
    sum += square(x);
  }
  return sum;
}

export function columnSums(matrix, width, sums) {
  for (let column = 0; column < width; column++) {
    let sum = 0;
    for (let at = column; at < matrix.length; at += width) sum += matrix[at];
    sums[column] = sum;
  }
}

export function groupSizes(ctx, out) {
  if (ctx.globalIdx < out.length) out[ctx.globalIdx] = ctx.localGroupSizeX;
}

export function length(a) {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += square(a[i]);
  return Math.sqrt(sum);
}

export function normalize(a) {
  const scale = 1 / length(a);
  for (let i = 0; i < a.length; i++) a[i] *= scale;
}
