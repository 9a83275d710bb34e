// As much of CUDA C++ as Squall prints, for a CPU. Only one work-item runs at a time, so plain updates are atomic.
#pragma once

#include "work-item.h"

static const stand_in::WorkItem* __item;

#define __global__
#define __launch_bounds__(...)
#define __shared__ static
#define __align__(bytes) __attribute__((aligned(bytes)))

#define threadIdx __item->local
#define blockIdx __item->group
#define blockDim __item->groupSize
#define gridDim __item->groupCount
#define __syncthreads() __item->barrier()
#define __shfl_sync(mask, value, lane) __item->shuffle(value, lane)

inline unsigned half_to_single(unsigned bits) {
  return __builtin_bit_cast(unsigned, static_cast<float>(__builtin_bit_cast(_Float16, static_cast<unsigned short>(bits))));
}
inline unsigned single_to_half(unsigned bits) {
  return __builtin_bit_cast(unsigned short, static_cast<_Float16>(__builtin_bit_cast(float, bits)));
}

#define STAND_IN_VECTOR(name, type, lanes, ...) \
  struct alignas(lanes * sizeof(type)) name {   \
    type __VA_ARGS__;                           \
  };                                            \
  template <typename... Lanes>                  \
  name make_##name(Lanes... values) {           \
    return {values...};                         \
  }
#define STAND_IN_VECTORS(stem, type) \
  STAND_IN_VECTOR(stem##2, type, 2, x, y) STAND_IN_VECTOR(stem##4, type, 4, x, y, z, w)
STAND_IN_VECTORS(char, signed char)
STAND_IN_VECTORS(uchar, unsigned char)
STAND_IN_VECTORS(short, short)
STAND_IN_VECTORS(ushort, unsigned short)
STAND_IN_VECTORS(int, int)
STAND_IN_VECTORS(uint, unsigned)
STAND_IN_VECTORS(float, float)
STAND_IN_VECTOR(longlong2, long long, 2, x, y)
STAND_IN_VECTOR(ulonglong2, unsigned long long, 2, x, y)
STAND_IN_VECTOR(double2, double, 2, x, y)

#define STAND_IN_UNARY(name) \
  extern "C" {               \
  double name(double);       \
  float name##f(float);      \
  }
#define STAND_IN_BINARY(name)  \
  extern "C" {                 \
  double name(double, double); \
  float name##f(float, float); \
  }
STAND_IN_UNARY(fabs)
STAND_IN_UNARY(floor)
STAND_IN_UNARY(ceil)
STAND_IN_UNARY(trunc)
STAND_IN_UNARY(rint)
STAND_IN_UNARY(sqrt)
STAND_IN_UNARY(cbrt)
STAND_IN_UNARY(atan)
STAND_IN_UNARY(cosh)
STAND_IN_UNARY(tanh)
STAND_IN_UNARY(exp)
STAND_IN_UNARY(expm1)
STAND_IN_UNARY(log)
STAND_IN_UNARY(log1p)
STAND_IN_UNARY(log2)
STAND_IN_UNARY(log10)
STAND_IN_BINARY(fmod)
STAND_IN_BINARY(fmin)
STAND_IN_BINARY(fmax)
// The C library's f64 cosine is 8 ulp off at the hardest argument to reduce.
inline double sin(double x) { return static_cast<double>(__builtin_sinl(x)); }
inline double cos(double x) { return static_cast<double>(__builtin_cosl(x)); }
#define sinf __builtin_sinf
#define cosf __builtin_cosf
#define fma __builtin_fma
#define fmaf __builtin_fmaf
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }

#define __sinf sinf
#define __cosf cosf
#define __tanf __builtin_tanf
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __log10f log10f
inline float __fdividef(float a, float b) { return a / b; }

#define abs __builtin_abs
#define llabs __builtin_llabs
template <typename T>
T min(T a, T b) {
  return a < b ? a : b;
}
template <typename T>
T max(T a, T b) {
  return a > b ? a : b;
}
inline unsigned __umulhi(unsigned a, unsigned b) { return static_cast<unsigned long long>(a) * b >> 32; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64;
}
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }

#define STAND_IN_BITCAST(name, From, To) \
  inline To name(From x) { return __builtin_bit_cast(To, x); }
STAND_IN_BITCAST(__float_as_int, float, int)
STAND_IN_BITCAST(__float_as_uint, float, unsigned)
STAND_IN_BITCAST(__int_as_float, int, float)
STAND_IN_BITCAST(__uint_as_float, unsigned, float)
STAND_IN_BITCAST(__double_as_longlong, double, long long)
STAND_IN_BITCAST(__longlong_as_double, long long, double)

// What does not fit gives an unspecified result, which the CPU's differs from but is as good.
#define STAND_IN_TRUNCATIONS(stem, To)                                  \
  inline To __float2##stem##_rz(float x) { return static_cast<To>(x); } \
  inline To __double2##stem##_rz(double x) { return static_cast<To>(x); }
STAND_IN_TRUNCATIONS(int, int)
STAND_IN_TRUNCATIONS(uint, unsigned)
STAND_IN_TRUNCATIONS(ll, long long)
STAND_IN_TRUNCATIONS(ull, unsigned long long)

template <typename T, typename Operand>
T atomicExch(T* cell, Operand value) {
  const T old = *cell;
  *cell = value;
  return old;
}
#define STAND_IN_ATOMIC(name, result)     \
  template <typename T, typename Operand> \
  T name(T* cell, Operand value) {        \
    return atomicExch(cell, result);      \
  }
STAND_IN_ATOMIC(atomicAdd, *cell + value)
STAND_IN_ATOMIC(atomicMin, min(*cell, value))
STAND_IN_ATOMIC(atomicMax, max(*cell, value))
STAND_IN_ATOMIC(atomicAnd, value&* cell)
STAND_IN_ATOMIC(atomicOr, *cell | value)
STAND_IN_ATOMIC(atomicXor, *cell ^ value)
template <typename T, typename Operand>
T atomicCAS(T* cell, Operand expected, Operand value) {
  return atomicExch(cell, *cell == static_cast<T>(expected) ? value : *cell);
}

namespace stand_in {

// Parameters lie in one block, each aligned to its size.
template <typename Param>
Param take(const char* block, unsigned& end) {
  end = (end + sizeof(Param) - 1) / sizeof(Param) * sizeof(Param) + sizeof(Param);
  return *reinterpret_cast<const Param*>(block + end - sizeof(Param));
}

template <typename... Params>
void invoke(void (*kernel)(Params...), const void* block) {
  struct Call {
    Call(void (*kernel)(Params...), Params... args) { kernel(args...); }
  };
  unsigned end = 0;
  // Braces evaluate from left to right.
  Call{kernel, take<Params>(static_cast<const char*>(block), end)...};
}

template <typename... Params>
unsigned bytesOfParam(void (*)(Params...), unsigned index) {
  const unsigned sizes[] = {sizeof(Params)..., 0};
  return sizes[index];
}

}  // namespace stand_in

#define STAND_IN_EXPORT(kernel, threads)                                                                      \
  extern "C" void kernel##_run(const stand_in::WorkItem* item, const void* block) {                           \
    __item = item;                                                                                            \
    stand_in::invoke(kernel, block);                                                                          \
  }                                                                                                           \
  extern "C" unsigned kernel##_bytesOfParam(unsigned index) { return stand_in::bytesOfParam(kernel, index); } \
  extern "C" const int kernel##_maxGroupSize = threads;
