// The Kalman filter that turns a target's regression into one with independent, unit noise.
//
//     (trend, slope)_i = turn * (trend, slope)_(i-1) + noise
//     level_i = keep * level_(i-1) + gain * (effects . drives_i + trend_i) + noise
//     response_i = level_i + loadings . factors_i + noise
//
// The filter is linear, so each column of the regression can be whitened on its own, in time
// linear in the rows and with many columns to a vector. The first row of a track only starts it.
#pragma once

#include <vector>

#include "genetide/network/lanes.hpp"

namespace genetide::network {

/// The matrix [[trend, cross], [-cross, slope]], which moves a trend and its slope over one step.
template <class Number>
struct Turn {
    Number trend, cross, slope;
};

/// The filter at one row: for one dynamics (float), or for sixteen (Lanes).
template <class Number>
struct Gains {
    Number keep, gain;
    Turn<Number> turn;
    Number to_level, to_trend, to_slope;  ///< How a prediction error corrects the estimates.
    Number scale;                         ///< One over the error's standard deviation; 0 in a gap.
};

/// What the filter remembers of a column: how far the column lies above its estimates.
template <class Pack>
struct Memory {
    Pack level = Pack::Zero(), trend = Pack::Zero(), slope = Pack::Zero();
};

/// Moves the memory on by one row, and returns the column's prediction error there. `drive` acts
/// through the dynamics and `direct` on the response itself.
template <bool kTrend, class Pack, class Number, class Drive, class Direct>
EIGEN_ALWAYS_INLINE Pack filter_row(Memory<Pack>& memory, const Gains<Number>& gains,
                                    const Drive& drive, const Direct& direct) {
    if constexpr (kTrend) {
        const Pack trend = memory.trend * gains.turn.trend + memory.slope * gains.turn.cross;
        memory.slope = memory.slope * gains.turn.slope - memory.trend * gains.turn.cross;
        memory.trend = trend;
        memory.level = memory.level * gains.keep + (memory.trend + drive) * gains.gain;
    } else {
        memory.level = memory.level * gains.keep + drive * gains.gain;
    }
    const Pack error = memory.level + direct;
    memory.level -= error * gains.to_level;
    if constexpr (kTrend) {
        memory.trend -= error * gains.to_trend;
        memory.slope -= error * gains.to_slope;
    }
    return error;
}

/// The filter of one target under its present dynamics and noise. A row that starts a track has
/// gains that forget the past and take the row at its word.
struct Filter {
    std::vector<Gains<float>> gains;
    int trend_rows = 0;  ///< The rows from here on have no trend, and take a shorter path.
    int rows_seen = 0;   ///< Those that are neither gaps nor starts.
    float volume = 1;    ///< The geometric mean of the prediction variances, at a noise of 1.
    float scale = 1;     ///< Multiplies every row's, so that this mean is the target's noise.
};

/// Calls `body(has_trend, row, gains)`, with `has_trend` as a compile-time constant.
template <class Body>
EIGEN_ALWAYS_INLINE void for_each_row(const Filter& filter, Body body) {
    // Vector stores may alias anything, so the loops work on copies.
    const Gains<float>* all = filter.gains.data();
    const float scale = filter.scale;
    const auto over = [&](auto trend, int begin, int end) {
        for (int row = begin; row < end; ++row) {
            const Gains<float>& at = all[row];
            const Turn<float> turn{at.turn.trend, at.turn.cross, at.turn.slope};
            body(trend, row,
                 Gains<float>{at.keep, at.gain, turn, at.to_level, at.to_trend, at.to_slope,
                              at.scale * scale});
        }
    };
    over(std::true_type{}, 0, filter.trend_rows);
    over(std::false_type{}, filter.trend_rows, static_cast<int>(filter.gains.size()));
}

/// Whitens one pack of columns: calls `take(row, whitened)` with `drive(row)` and `direct(row)`.
template <class Pack = Lanes, class Drive, class Direct, class Take>
EIGEN_ALWAYS_INLINE void whiten(const Filter& filter, Drive drive, Direct direct, Take take) {
    Memory<Pack> memory;
    for_each_row(filter, [&](auto trend, int row, const Gains<float>& gains) {
        take(row, (filter_row<trend>(memory, gains, drive(row), direct(row)) * gains.scale).eval());
    });
}

/// The transpose of whitening. Given one whitened column, it finds the weights that turn any other
/// column's drives and direct part into the product of the two.
inline void pull_back(const Filter& filter, const float* whitened, float* on_drive,
                      float* on_direct) {
    float level = 0, trend = 0, slope = 0;
    for (int row = static_cast<int>(filter.gains.size()) - 1; row >= 0; --row) {
        const Gains<float>& at = filter.gains[row];
        const bool has_trend = row < filter.trend_rows;
        float error = whitened[row] * (at.scale * filter.scale);
        if (has_trend) error -= at.to_trend * trend + at.to_slope * slope;
        on_direct[row] = error - at.to_level * level;
        const float predicted = error + (1 - at.to_level) * level;
        const float drive = on_drive[row] = at.gain * predicted;
        level = at.keep * predicted;
        if (!has_trend) continue;
        const float turned = trend + drive;
        trend = at.turn.trend * turned - at.turn.cross * slope;
        slope = at.turn.cross * turned + at.turn.slope * slope;
    }
}

/// Stands for a drive or a direct part that a column lacks. Adding -0 compiles to nothing.
inline constexpr float kNothing = -0.0f;
inline constexpr auto kAbsent = [](int) { return kNothing; };

}  // namespace genetide::network
