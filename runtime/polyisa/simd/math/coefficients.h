// Written by coefficients.sollya. Polynomials list their lowest power first.

#ifndef POLYISA_SIMD_MATH_COEFFICIENTS_H_
#define POLYISA_SIMD_MATH_COEFFICIENTS_H_

namespace polyisa::simd {
namespace {
namespace detail {

template <typename T>
struct Coefficients;

template <>
struct Coefficients<float> {
  static constexpr float kLog2 = 0x1.62e43p-1F;
  static constexpr float kInverseLog2 = 0x1.715476p0F;
  static constexpr float kLog2High = 0x1.62ep-1F;
  static constexpr float kLog2Low = 0x1.0bfbe8p-15F;
  static constexpr float kEighthPowersOfTwo[] = {0x1p0F,        0x1.172b84p0F, 0x1.306fep0F,
                                                 0x1.4bfdaep0F, 0x1.6a09e6p0F, 0x1.8ace54p0F,
                                                 0x1.ae89fap0F, 0x1.d5818ep0F};
  // The relative error is below 2^-25.
  static constexpr float kExp[] = {0x1.00087cp-1F, 0x1.55566p-3F};
  // The relative error is below 2^-28.
  static constexpr float kLog[] = {0x1.5555b4p-1F, 0x1.992accp-2F, 0x1.36e836p-2F};
  static constexpr float kTanhLimit = 0x1.6p-1F;
  // The relative error is below 2^-29.
  static constexpr float kTanh[] = {0x1.555552p-2F, -0x1.6c11cep-6F, 0x1.14533cp-9F,
                                    -0x1.8d576cp-13F};
};

template <>
struct Coefficients<double> {
  static constexpr double kLog2 = 0x1.62e42fefa39efp-1;
  static constexpr double kInverseLog2 = 0x1.71547652b82fep0;
  static constexpr double kLog2High = 0x1.62e42fefa4p-1;
  static constexpr double kLog2Low = -0x1.8432a1b0e2634p-43;
  static constexpr double kEighthPowersOfTwo[] = {0x1p0,
                                                  0x1.172b83c7d517bp0,
                                                  0x1.306fe0a31b715p0,
                                                  0x1.4bfdad5362a27p0,
                                                  0x1.6a09e667f3bcdp0,
                                                  0x1.8ace5422aa0dbp0,
                                                  0x1.ae89f995ad3adp0,
                                                  0x1.d5818dcfba487p0};
  // The relative error is below 2^-58.
  static constexpr double kExp[] = {0x1.000000000010ep-1,  0x1.555555555512ap-3,
                                    0x1.55555547f4aeep-5,  0x1.11111125e6dffp-7,
                                    0x1.6c1cc3375baacp-10, 0x1.a0163e159c20bp-13};
  // The relative error is below 2^-55.
  static constexpr double kLog[] = {
      0x1.5555555555773p-1, 0x1.99999998f1715p-2, 0x1.249249b1b1f95p-2, 0x1.c71c01a6b3571p-3,
      0x1.7474d8d522d27p-3, 0x1.385390f326d9ep-3, 0x1.3ab8d26272597p-3};
  static constexpr double kTanhLimit = 0x1.6p-1;
  // The relative error is below 2^-55.
  static constexpr double kTanh[] = {
      0x1.5555555555515p-2,  -0x1.6c16c16c05436p-6,  0x1.1566abb3115fbp-9,  -0x1.bbd76fdb07ce8p-13,
      0x1.66a7168561fdcp-16, -0x1.2248f23cfc266p-19, 0x1.cf515a38a86e2p-23, -0x1.35a52ab909a4cp-26};
};

}  // namespace detail
}  // namespace
}  // namespace polyisa::simd

#endif  // POLYISA_SIMD_MATH_COEFFICIENTS_H_
