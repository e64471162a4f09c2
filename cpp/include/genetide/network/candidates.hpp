// What one draw says of every candidate parent, for all targets alike.
#pragma once

#include <vector>

#include "genetide/network/lanes.hpp"
#include "genetide/network/problem.hpp"

namespace genetide::network {

/// In a regression, column 0 is the response and column 1 the intercept. Candidates follow.
constexpr int kResponse = 0, kIntercept = 1, kFirstCandidate = 2;
constexpr float kNever = -1e30f;  ///< The log odds of a column that may not be chosen.

class Candidates {
public:
    explicit Candidates(const Problem& problem);

    /// Takes the shared part of a draw.
    void set(const State& state, Odds which);

    /// Until the next `set`, no target may have a trend, or any gene but a leader as a parent.
    void narrow_for_opening();

    /// Row by row, and padded for `transpose`. Those of a factor are zero.
    const float* drives(int candidate) const {
        return drives_.col(kFirstCandidate + candidate).data();
    }
    const float* intercept() const { return drives_.col(kIntercept).data(); }
    const float* zeros() const { return drives_.col(kResponse).data(); }
    /// The first columns hold the factors, which act on the response and not through the dynamics.
    const Lanes& direct(int row) const { return direct_[row]; }

    /// One half of the prior on a candidate's effect.
    struct Slab {
        float log_normaliser, precision;
        float pull;  ///< The precision times the mean.
    };
    const Slab& slab(int candidate) const { return slabs_[problem.slab_of(candidate)]; }

    const Problem& problem;
    Eigen::ArrayXf log_odds;
    std::array<float, kPriorClasses> log_boost{};
    Hyperparameters hyper{};

private:
    float smoothing_ = -1;
    std::array<Slab, kSlabs> slabs_{};
    Eigen::MatrixXf drives_;
    std::vector<Lanes> direct_;
};

}  // namespace genetide::network
