#pragma once

#include "genetide/common/lanes.hpp"
#include "genetide/common/random.hpp"

namespace genetide {

/// Sixteen uniform numbers strictly between 0 and 1, in steps of 2^-23.
///
/// One word of the stream gives the start and the stride of sixteen counters, which Wellons's
/// lowbias32 scrambles. Vectors can multiply 32 bits at a time, but not 64.
EIGEN_ALWAYS_INLINE Lanes draw_uniforms(Random& random) {
    const std::uint64_t word = random();
    const auto start = static_cast<std::uint32_t>(word >> 32);
    const auto stride = static_cast<std::uint32_t>(word) | 1;
    Lanes uniforms;
#pragma omp simd
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
        std::uint32_t bits = start + lane * stride;
        bits = (bits ^ bits >> 16) * 0x7feb352d;
        bits = (bits ^ bits >> 15) * 0x846ca68b;
        uniforms.data()[lane] =
            (static_cast<float>(static_cast<std::int32_t>(bits >> 9)) + 0.5f) * 0x1p-23f;
    }
    return uniforms;
}

}  // namespace genetide
