// With many regulators, a visit weighs only a random few, beside the factors and the inputs. Each
// is listed with a chance that follows its promise, and parents always are. Dividing the odds by
// that chance makes the visit exact, whatever the promises: poor ones only slow the chain.
#pragma once

#include <span>
#include <vector>

#include "genetide/network/target.hpp"

namespace genetide::network {

/// Rough Bayes factors of every candidate for some targets, in one byte each.
class Promises {
public:
    /// All are tiny and equal to begin with.
    Promises(const Problem& problem, int targets);

    /// Raises those of one target to what a sampler finds that has begun a visit to it with `all`.
    void learn(int index, const Columns& all, TargetSampler& sampler);

    /// For one pack of `kLanes` candidates.
    Lanes of(int index, int pack) const;

private:
    /// Four packs share a word in each lane, so that decoding needs no shuffles.
    static constexpr int kInWord = 4;
    using Words = std::array<std::uint32_t, kLanes>;

    int packs_, stride_;
    std::vector<Words> codes_;
};

class Shortlist {
public:
    explicit Shortlist(const Candidates& candidates);

    /// The odds that, times the promises, decide the chances. Like the promises, they must not
    /// depend on the state of a target that is visited with them.
    void weigh_by(const Eigen::ArrayXf& log_odds);

    /// `index` is the target's among the promises.
    const Columns& draw(const Promises& promises, int index, const TargetState& state,
                        Random& random);

private:
    /// Fills `weights_`, and returns the scale that turns them into chances.
    float weigh(const Promises& promises, int index);
    /// Adds to `chosen_` from the genes that are no parents.
    void choose_others(float scale, const TargetState& state, Random random);

    const Problem& problem_;
    int first_gene_;
    Columns columns_;
    std::vector<Lanes> odds_, weights_;
    std::vector<int> chosen_;
};

}  // namespace genetide::network
