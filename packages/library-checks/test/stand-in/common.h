// The stand-ins do on the CPU what NVIDIA's manuals say that its libraries do, on the mock driver's streams. They are
// compiled against the real headers, and share nothing with the routines' definitions.
//
// STAND_IN_FAIL names a function that is to fail.
#pragma once

#include <library_types.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <vector>

extern "C" void mockEnqueue(void* stream, const std::function<int()>& work);

inline void enqueue(void* stream, std::function<void()> work) {
  mockEnqueue(stream, [work] { return work(), 0; });
}

inline bool fails(const char* function) {
  const char* failing = getenv("STAND_IN_FAIL");
  return failing && std::strcmp(failing, function) == 0;
}

inline double decodeFloat(unsigned bits, int exponentBits, int fractionBits) {
  const int top = (1 << exponentBits) - 1;
  const int exponent = (bits >> fractionBits) & top;
  const double fraction = std::ldexp(bits & ((1 << fractionBits) - 1), -fractionBits);
  const double size = exponent == top && exponentBits > 4 ? NAN
                      : exponent == 0                     ? std::ldexp(fraction, 1 - top / 2)
                                                          : std::ldexp(1 + fraction, exponent - top / 2);
  return bits >> (exponentBits + fractionBits) ? -size : size;
}

// For finite values.
inline uint16_t encodeFloat(double value, int exponentBits) {
  if (std::isnan(value)) return 0x7fff;
  const int fractionBits = 15 - exponentBits;
  const int bias = (1 << (exponentBits - 1)) - 1;
  const int exponent = value == 0 ? 1 - bias : std::max(std::ilogb(value), 1 - bias);
  const long steps = std::lrint(std::ldexp(std::abs(value), fractionBits - exponent));
  return (std::signbit(value) << 15) + ((exponent + bias - 1) << fractionBits) + steps;
}

// An array of any float type.
struct Floats {
  const void* data;
  cudaDataType type;

  double operator[](int64_t i) const {
    if (type == CUDA_R_32F) return static_cast<const float*>(data)[i];
    if (type == CUDA_R_64F) return static_cast<const double*>(data)[i];
    if (type == CUDA_R_16F) return decodeFloat(static_cast<const uint16_t*>(data)[i], 5, 10);
    if (type == CUDA_R_16BF) return decodeFloat(static_cast<const uint16_t*>(data)[i], 8, 7);
    const uint8_t byte = static_cast<const uint8_t*>(data)[i];
    return type == CUDA_R_8F_E4M3 ? decodeFloat(byte, 4, 3) : decodeFloat(byte, 5, 2);
  }

  void set(int64_t i, double value) const {
    void* cells = const_cast<void*>(data);
    if (type == CUDA_R_32F)
      static_cast<float*>(cells)[i] = value;
    else if (type == CUDA_R_64F)
      static_cast<double*>(cells)[i] = value;
    else
      static_cast<uint16_t*>(cells)[i] = encodeFloat(value, type == CUDA_R_16F ? 5 : 8);
  }
};

// The factors of a call, which are read when it is made.
struct Blend {
  Blend(const void* alpha, const void* beta, cudaDataType type)
      : alpha(Floats{alpha, type == CUDA_R_64F ? type : CUDA_R_32F}[0]),
        beta(Floats{beta, type == CUDA_R_64F ? type : CUDA_R_32F}[0]) {}

  double operator()(double fresh, double old) const { return alpha * fresh + (beta == 0 ? 0 : beta * old); }

  double alpha;
  double beta;
};

// What a descriptor has been given.
struct Attributes {
  std::map<int, std::vector<char>> bytes;

  void set(int name, const void* value, size_t size) {
    bytes[name].assign(static_cast<const char*>(value), static_cast<const char*>(value) + size);
  }

  template <typename Value>
  std::vector<Value> all(int name) const {
    const std::vector<char>& held = bytes.at(name);
    if (held.size() % sizeof(Value) != 0) std::abort();
    const auto* first = reinterpret_cast<const Value*>(held.data());
    return {first, first + held.size() / sizeof(Value)};
  }

  template <typename Value>
  Value get(int name) const {
    return bytes.count(name) ? all<Value>(name).at(0) : Value{};
  }
};
