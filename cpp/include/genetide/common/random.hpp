#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace genetide {

/// A random stream named by its place in the job, such as {seed, chain, sweep, gene}. Streams
/// named so do not depend on threads or workers, and a checkpoint need not store them.
///
/// The bits are SplitMix64 (Steele, Lea and Flood 2014). Unlike the standard engines it starts in
/// a few cycles.
class Random {
public:
    using result_type = std::uint64_t;

    Random(std::initializer_list<std::uint64_t> name) {
        for (const auto part : name) counter_ = mix(counter_ + kStride) ^ part;
        counter_ = mix(counter_);
    }

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return UINT64_MAX; }
    result_type operator()() { return mix(counter_ += kStride); }

    /// Strictly between 0 and 1.
    double uniform() { return (static_cast<double>((*this)() >> 12) + 0.5) * 0x1p-52; }
    int below(int limit) { return static_cast<int>(uniform() * limit); }
    double normal() { return normal_(*this); }
    double gamma(double shape) { return gamma_(*this, decltype(gamma_)::param_type(shape)); }

    /// The Metropolis decision; a NaN ratio is refused.
    bool accept(double log_ratio) { return std::log(uniform()) < log_ratio; }

private:
    static constexpr std::uint64_t kStride = 0x9e3779b97f4a7c15;

    static constexpr std::uint64_t mix(std::uint64_t bits) {
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    std::uint64_t counter_ = 0;
    std::normal_distribution<double> normal_;
    std::gamma_distribution<double> gamma_;
};

}  // namespace genetide
