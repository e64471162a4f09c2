// The move that redraws a candidate's odds together with all its edges. Drawn in turn, the two hold
// each other in place, and a doubtful hub takes dozens of sweeps to come or go.
#pragma once

#include <span>
#include <utility>

#include "genetide/network/odds.hpp"
#include "genetide/network/target.hpp"

namespace genetide::network {

class HubSampler {
public:
    HubSampler(const Problem& problem, const OddsSampler& odds);

    /// Moves every candidate in turn. Each target has a sampler, between `begin` and `finish`.
    void draw(std::span<TargetSampler> samplers, State& state, Random& random);

    /// Candidates x targets: the sum of each edge's probability over the moves since the last call,
    /// with the candidate's odds and its other edges integrated out. It varies far less than the
    /// edge.
    Table take_sums() { return std::exchange(sums_, Table::Zero(sums_.rows(), sums_.cols())); }

private:
    /// Redraws the odds given `factors_`, and adds to the sums. Returns the odds.
    float draw_odds(int candidate, State& state, Random& random);
    /// The log of the product over the targets of (1 + odds * Bayes factor), up to a constant.
    Lanes log_evidence(const Lanes& odds);

    const Problem& problem_;
    const OddsSampler& odds_;
    std::vector<Block> block_factors_;  ///< By target: the Bayes factors of one block.
    Eigen::ArrayXf appeal_, factors_, unlikely_, likely_;
    Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic> is_child_;  ///< Targets x candidates.
    Table sums_;
};

}  // namespace genetide::network
