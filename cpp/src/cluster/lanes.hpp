// Sixteen genes at a time.
#pragma once

#include "genetide/common/lanes.hpp"

namespace genetide::cluster {

/// Sums in double precision: log-likelihoods are large, and only their differences matter.
class Total {
public:
    void operator+=(const Lanes& terms) {
        for (int lane = 0; lane < kLanes; ++lane) sums_[lane] += terms[lane];
    }
    double value() const { return sums_.sum(); }

private:
    Eigen::Array<double, kLanes, 1> sums_ = Eigen::Array<double, kLanes, 1>::Zero();
};

}  // namespace genetide::cluster
