'use strict';
const kernels = [];

{
  function gather_kernel(picksLength, picks, aLength, a, scale, outLength, out, report) {
    const t = aLength >>> 0;
    let sum = 0;
    for (let i = 0; i < picksLength; i = (i + 1) | 0) {
      const t_1 = picks[i];
      const t_2 = t_1 >>> 0;
      if (t <= t_2) {
        const old = report[0];
        if (old === 0) report[0] = 1;
        if (old === 0) {
          report[3] = t_2;
          report[4] = t;
        }
        return;
      }
      out[i] = scale * a[t_1];
      const sum_1 = sum + out[i];
      sum = sum_1;
    }
    const sum_2 = sum + 0;
    const t_3 = BigInt.asUintN(64, f64ToBits(sum_2));
    const t_4 = Number(BigInt.asUintN(32, BigInt.asUintN(64, BigInt.asUintN(64, t_3) >> 32n)));
    report[1] = Number(BigInt.asUintN(32, t_3));
    report[2] = t_4;
  }

  function launch([groupCountX, groupCountY, groupCountZ], [groupSizeX, groupSizeY, groupSizeZ], picksLength, picks, aLength, a, scale, outLength, out, report) {
    picks = new Int32Array(picks);
    a = new Float32Array(a);
    out = new Float32Array(out);
    report = new Uint32Array(report);
    for (let groupZ = 0; groupZ < groupCountZ; groupZ++) {
      for (let groupY = 0; groupY < groupCountY; groupY++) {
        for (let groupX = 0; groupX < groupCountX; groupX++) {
          for (let localZ = 0; localZ < groupSizeZ; localZ++) {
            for (let localY = 0; localY < groupSizeY; localY++) {
              for (let localX = 0; localX < groupSizeX; localX++) {
                gather_kernel(picksLength, picks, aLength, a, scale, outLength, out, report);
              }
            }
          }
        }
      }
    }
  }
  kernels.push({ launch: launch, maxGroupSize: 1, localBytes: 0, isWatched: false });
}

const castBytes = new ArrayBuffer(8);
const castF64 = new Float64Array(castBytes);
const castU64 = new BigUint64Array(castBytes);
const f64ToBits = (x) => ((castF64[0] = x), castU64[0]);

return kernels;
