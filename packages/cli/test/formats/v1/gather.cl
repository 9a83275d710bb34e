#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void gather_kernel(
    int picksLength,
    global const int *restrict picks,
    int aLength,
    global const float *restrict a,
    float scale,
    int outLength,
    global float *restrict out,
    global uint *restrict report,
    global double *restrict partials,
    uint groups) {
  local double parts[256] __attribute__((aligned(16)));
  double t1;
  {
    uint t2 = (uint)get_local_size(0);
    uint t3 = (uint)get_group_id(0) * t2 + (uint)get_local_id(0);
    uint t4 = (uint)get_num_groups(0) * t2;
    uint t5 = (uint)picksLength;
    uint t6 = t5 >> 2u;
    uint t7 = (uint)aLength;
    double sum = 0.0;
    double sum_2 = 0.0;
    double sum_3 = 0.0;
    double sum_4 = 0.0;
    for (uint i = t3; i < t6; i += t4) {
      int i_2 = (int)i * 4;
      int4 picks_lanes = *(global const int4 *)&picks[i_2];
      uint t8 = (uint)picks_lanes.s0;
      uint t9 = (uint)picks_lanes.s1;
      uint t10 = (uint)picks_lanes.s2;
      uint t11 = (uint)picks_lanes.s3;
      if (t7 <= t8) {
        uint t12 = atomic_cmpxchg(&report[0], 0u, 1u);
        if (t12 == 0u) {
          report[3] = t8;
          report[4] = t7;
        }
        t1 = 0.0;
        goto done1;
      }
      if (t7 <= t9) {
        uint t13 = atomic_cmpxchg(&report[0], 0u, 1u);
        if (t13 == 0u) {
          report[3] = t9;
          report[4] = t7;
        }
        t1 = 0.0;
        goto done1;
      }
      if (t7 <= t10) {
        uint t14 = atomic_cmpxchg(&report[0], 0u, 1u);
        if (t14 == 0u) {
          report[3] = t10;
          report[4] = t7;
        }
        t1 = 0.0;
        goto done1;
      }
      if (t7 <= t11) {
        uint t15 = atomic_cmpxchg(&report[0], 0u, 1u);
        if (t15 == 0u) {
          report[3] = t11;
          report[4] = t7;
        }
        t1 = 0.0;
        goto done1;
      }
      *(global float4 *)&out[i_2] = (float4)(scale * a[picks_lanes.s0], scale * a[picks_lanes.s1], scale * a[picks_lanes.s2], scale * a[picks_lanes.s3]);
      float4 out_lanes = *(global float4 *)&out[i_2];
      double sum_5 = sum + (double)out_lanes.s0;
      double sum_6 = sum_2 + (double)out_lanes.s1;
      double sum_7 = sum_3 + (double)out_lanes.s2;
      double sum_8 = sum_4 + (double)out_lanes.s3;
      sum = sum_5;
      sum_2 = sum_6;
      sum_3 = sum_7;
      sum_4 = sum_8;
    }
    double sum_9 = sum;
    for (uint i_3 = t6 * 4u + t3; i_3 < t5; i_3 += t4) {
      int i_4 = (int)i_3;
      int t16 = picks[i_4];
      uint t17 = (uint)t16;
      if (t7 <= t17) {
        uint t18 = atomic_cmpxchg(&report[0], 0u, 1u);
        if (t18 == 0u) {
          report[3] = t17;
          report[4] = t7;
        }
        t1 = 0.0;
        goto done1;
      }
      out[i_4] = scale * a[t16];
      double sum_10 = sum_9 + (double)out[i_4];
      sum_9 = sum_10;
    }
    double sum_11 = sum_9 + sum_2;
    double sum_12 = sum_11 + sum_3;
    t1 = sum_12 + sum_4;
  }
  done1:;
  uint t19 = (uint)get_local_size(0);
  uint t20 = (uint)get_local_size(1);
  uint t21 = ((uint)get_local_id(2) * t20 + (uint)get_local_id(1)) * t19 + (uint)get_local_id(0);
  int t22 = (int)t21;
  parts[t22] = t1;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint distance = (t19 * t20 * (uint)get_local_size(2)) >> 1u;
  while (distance != 0u) {
    if (t21 < distance) {
      double sum_13 = parts[t22];
      double sum_14 = parts[(int)(t21 + distance)];
      parts[t22] = sum_13 + sum_14;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    distance >>= 1u;
  }
  if (t21 == 0u) {
    double t23 = parts[t22];
    partials[(int)(((uint)get_group_id(2) * (uint)get_num_groups(1) + (uint)get_group_id(1)) * (uint)get_num_groups(0) + (uint)get_group_id(0))] = t23;
  }
}

kernel void gather_finish(
    int picksLength,
    global const int *restrict picks,
    int aLength,
    global const float *restrict a,
    float scale,
    int outLength,
    global float *restrict out,
    global uint *restrict report,
    global double *restrict partials,
    uint groups) {
  local double parts[256] __attribute__((aligned(16)));
  uint t1 = (uint)get_local_id(0);
  uint t2 = (uint)get_local_size(0);
  uint t3 = t2 * 8u;
  uint t4 = t2 * 2u;
  uint t5 = t2 * 3u;
  uint t6 = t2 * 4u;
  uint t7 = t2 * 5u;
  uint t8 = t2 * 6u;
  uint t9 = t2 * 7u;
  uint t10 = groups - 1u;
  double sum = 0.0;
  for (uint group = t1; group < groups; group += t3) {
    uint t11 = group + t2;
    uint t12 = group + t4;
    uint t13 = group + t5;
    uint t14 = group + t6;
    uint t15 = group + t7;
    uint t16 = group + t8;
    uint t17 = group + t9;
    double sum_2 = partials[(int)group];
    double sum_3 = sum + sum_2;
    double sum_4 = t11 < groups ? partials[(int)min(t11, t10)] : 0.0;
    double sum_5 = sum_3 + sum_4;
    double sum_6 = t12 < groups ? partials[(int)min(t12, t10)] : 0.0;
    double sum_7 = sum_5 + sum_6;
    double sum_8 = t13 < groups ? partials[(int)min(t13, t10)] : 0.0;
    double sum_9 = sum_7 + sum_8;
    double sum_10 = t14 < groups ? partials[(int)min(t14, t10)] : 0.0;
    double sum_11 = sum_9 + sum_10;
    double sum_12 = t15 < groups ? partials[(int)min(t15, t10)] : 0.0;
    double sum_13 = sum_11 + sum_12;
    double sum_14 = t16 < groups ? partials[(int)min(t16, t10)] : 0.0;
    double sum_15 = sum_13 + sum_14;
    double sum_16 = t17 < groups ? partials[(int)min(t17, t10)] : 0.0;
    sum = sum_15 + sum_16;
  }
  uint t18 = (uint)get_local_size(1);
  uint t19 = ((uint)get_local_id(2) * t18 + (uint)get_local_id(1)) * t2 + t1;
  int t20 = (int)t19;
  parts[t20] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint distance = (t2 * t18 * (uint)get_local_size(2)) >> 1u;
  while (distance != 0u) {
    if (t19 < distance) {
      double sum_17 = parts[t20];
      double sum_18 = parts[(int)(t19 + distance)];
      parts[t20] = sum_17 + sum_18;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    distance >>= 1u;
  }
  if (t19 == 0u) {
    double t21 = parts[t20];
    if (report[0] == 0u) {
      double sum_19 = t21 + 0.0;
      ulong t22 = as_ulong(sum_19);
      report[1] = (uint)t22;
      report[2] = (uint)(t22 >> 32uL);
    }
  }
}
