// The prior odds of edges: each candidate has odds of its own, which a listed edge boosts.
#pragma once

#include "genetide/common/random.hpp"
#include "genetide/network/problem.hpp"

namespace genetide::network {

class OddsSampler {
public:
    explicit OddsSampler(const Problem& problem);

    /// Sets the odds and their prior to where a chain starts.
    void start(State& state, Random& random) const;

    /// Sets the odds of the candidates that the opening admits to their share of the targets.
    void follow_opening(State& state) const;

    /// Redraws the candidates' odds, their prior and the boosts, given the edges.
    void draw(State& state, Random& random) const;

    /// By candidate: its mean odds over those of its kind.
    Eigen::ArrayXd appeal(double list_power) const;

    /// How many targets the candidate may have in a class.
    float pairs(int candidate, int weight_class) const {
        return static_cast<float>(pairs_(candidate, weight_class));
    }

private:
    using Counts = Eigen::Array<double, Eigen::Dynamic, kPriorClasses>;

    /// A Metropolis step, with the candidates' odds summed out.
    void draw_list_power(const Eigen::ArrayXd& children, const Eigen::ArrayXd& exposure,
                         Hyperparameters& hyper, Random& random) const;

    const Problem& problem_;
    Counts pairs_;
    int classes_;
};

}  // namespace genetide::network
