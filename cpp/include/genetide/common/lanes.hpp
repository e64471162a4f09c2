// Fixed-size float arrays, which Eigen maps to the vector registers of each instruction set.
#pragma once

#include <Eigen/Core>
#include <array>
#include <bit>
#include <cstdint>
#include <numbers>

namespace genetide {

/// One register with AVX-512, several without.
inline constexpr int kLanes = 16;
using Lanes = Eigen::Array<float, kLanes, 1>;

/// The sets of lanes that hold so many values.
constexpr int blocks_for(int count) { return (count + kLanes - 1) / kLanes; }

// The samplers' inner loops are full of logs and exponentials. These two leave out the special
// cases that are half the cost of Eigen's. The polynomials are Chebyshev interpolants.

/// Even and odd powers are summed apart, as these loops wait on latency rather than arithmetic.
template <std::size_t Size>
EIGEN_ALWAYS_INLINE float polynomial(float x, const std::array<float, Size>& highest_first) {
    std::array<float, 2> sums{highest_first[0], highest_first[1]};
    for (std::size_t i = 2; i < Size; ++i) sums[i % 2] = sums[i % 2] * (x * x) + highest_first[i];
    return sums[Size % 2] * x + sums[1 - Size % 2];
}

/// For positive, finite values. The error is below 2e-7 plus rounding.
template <class Values>
EIGEN_ALWAYS_INLINE typename Values::PlainObject quick_log(const Values& values) {
    constexpr std::int32_t kRootHalf = 0x3f3504f3;
    constexpr std::array kSeries{-0.0989535074f, 0.161262479f, -0.172782061f, 0.199133479f,
                                 -0.24968907f,   0.33334606f,  -0.500003751f, 0.999999968f};
    typename Values::PlainObject x = values;
#pragma omp simd
    for (int lane = 0; lane < Values::SizeAtCompileTime; ++lane) {
        const auto bits = std::bit_cast<std::int32_t>(x.data()[lane]);
        const std::int32_t power = (bits - kRootHalf) >> 23;
        const float rest = std::bit_cast<float>(bits - (power << 23)) - 1;
        x.data()[lane] = static_cast<float>(power) * std::numbers::ln2_v<float> +
                         rest * polynomial(rest, kSeries);
    }
    return x;
}

/// For values up to 80; those below -80 count as -80. The relative error is below 1e-5.
template <class Values>
EIGEN_ALWAYS_INLINE typename Values::PlainObject quick_exp(const Values& values) {
    constexpr float kRounder = 0x1.8p23f;  // adding it leaves the nearest integer in the low bits
    constexpr std::array kSeries{0.00966636852f, 0.0559219758f, 0.24022349f, 0.693121045f, 1.0f};
    typename Values::PlainObject x = values.max(-80.0f) * std::numbers::log2e_v<float>;
#pragma omp simd
    for (int lane = 0; lane < Values::SizeAtCompileTime; ++lane) {
        const float power = x.data()[lane], rounded = power + kRounder;
        const float rest = polynomial(power - (rounded - kRounder), kSeries);
        x.data()[lane] = std::bit_cast<float>(std::bit_cast<std::uint32_t>(rest) +
                                              (std::bit_cast<std::uint32_t>(rounded) << 23));
    }
    return x;
}

}  // namespace genetide
