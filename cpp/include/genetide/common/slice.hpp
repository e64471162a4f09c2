// Steps of slice sampling (Neal 2003), by shrinking an interval around the present point.
#pragma once

#include <cmath>

#include "genetide/common/random.hpp"

namespace genetide {

/// Within bounds. The density may peak far outside them.
template <class LogDensity>
double slice_within(double start, double low, double high, Random& random, LogDensity log_density) {
    const double level = log_density(start) + std::log(random.uniform());
    for (int attempt = 0; attempt < 50; ++attempt) {
        const double point = low + (high - low) * random.uniform();
        if (log_density(point) > level) return point;
        (point < start ? low : high) = point;
    }
    return start;
}

/// Within a window of `width`, which must not depend on `start`.
template <class LogDensity>
double slice_step(double start, double width, Random& random, LogDensity log_density) {
    const double low = start - width * random.uniform();
    return slice_within(start, low, low + width, random, log_density);
}

}  // namespace genetide
