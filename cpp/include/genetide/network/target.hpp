// One visit to a target: its dynamics, its parents, and then the effects and the noise.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "genetide/network/regression.hpp"

namespace genetide::network {

/// For one candidate, sums over visits of its conditional probability of being a parent, and of
/// that times the conditional first and second moments of its effect.
struct Tally {
    float weight = 0, first = 0, second = 0;
};

/// What a thread lends to one visit at a time.
struct Workspace {
    explicit Workspace(const Problem& problem) : dynamics(problem) {}
    DynamicsSampler dynamics;
    std::vector<Block> whitened;
};

/// From `begin` to `finish`, the effects are integrated out.
class TargetSampler {
public:
    explicit TargetSampler(const Problem& problem);

    /// Redraws the dynamics, looking along the axes of a `turn`, and whitens the regression. With
    /// no turn, those of the last visit stay, which must have been to the same target.
    void begin(int target, const Columns& columns, std::optional<int> turn, Workspace& workspace,
               TargetState& state, Random& random);

    /// Changes one candidate's prior for this visit.
    void add_log_odds(int candidate, float change);

    /// Redraws each slot from all candidates at once, so that look-alike regulators swap freely.
    void draw_parents(TargetState& state, Random& random);

    /// Frees the workspace for another target, while this visit goes on.
    void leave_workspace() { regression_.give_back(); }

    /// Adds what the other parents say of each candidate.
    void record(std::span<Tally> tallies) const;

    /// For each column, about its chance to join the parents or to replace the one it most
    /// resembles.
    std::vector<Block> best_chances();

    /// For each column as a parent, given the others and times its boost. 0 if it cannot be one.
    Block bayes_factors(int block) const;
    /// Makes the column a parent, or ends its being one.
    void toggle(int column, TargetState& state, Random& random);

    /// Draws the effects and the noise. The functions below then describe the draw.
    void finish(TargetState& state, Random& random);

    int parents() const { return regression_.terms() - 1; }
    int candidate(int parent) const {
        return columns_->candidate_of(regression_.column_of(parent + 1));
    }
    float effect(int parent) const { return static_cast<float>(coefficients_[parent + 1]); }
    /// The effect, with its sign turned if it is from the negative half of the slab.
    float folded_effect(int parent, const TargetState& state) const;

    /// The filter and the whitened residuals date from before the noise was redrawn. Their squares
    /// and products need this weight.
    float reweight() const { return reweight_; }
    const Filter& filter() const { return filter_; }
    const Eigen::VectorXf& residuals() { return regression_.residuals(coefficients_); }

private:
    /// Weighs every candidate, and an empty slot, against the parents other than term `without`.
    void scan(int without);
    /// For a block of candidates, each given the parents other than itself.
    struct Weighed;
    Weighed weigh(int block) const;
    struct Choice {
        int column;  ///< -1 for an empty slot.
        bool represses;
    };
    /// Draws from the last scan.
    Choice pick(int without, Random& random) const;
    int pick_column(Random& random) const;
    /// Of the slab's negative half against its positive one.
    float log_odds_of_repressing(int without, int column) const;
    void fill_slot(int slot, Choice choice, TargetState& state);

    const Problem& problem_;
    const Columns* columns_ = nullptr;
    int target_ = 0;
    Filter filter_;
    Regression regression_;
    Coefficients coefficients_;
    float reweight_ = 1;

    std::vector<Block> log_prior_;  ///< Without the candidates' own odds.
    std::vector<Block> weights_, multipliers_;
    std::vector<float> block_weights_;
    float empty_weight_ = 0, total_weight_ = 0;
};

}  // namespace genetide::network
