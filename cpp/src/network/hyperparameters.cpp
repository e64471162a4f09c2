#include "genetide/network/hyperparameters.hpp"

#include <algorithm>
#include <cmath>

#include "genetide/common/slice.hpp"

namespace genetide::network {
namespace {

/// The usual size of an effect. Between genes it is a ratio of log changes; for the other kinds it
/// is in units of a typical gene's spread.
double usual_effect(int slab) { return slab == kGene ? 0.3 : 0.5; }

/// In units of the usual effect, a slab's mean is log normal and its variance inverse gamma.
constexpr double kSlabMeanSpread = 0.4, kSlabShape = 2, kSlabScale = 0.5;

/// The typical noise is uniform on the log scale between these shares of the expected noise. Real
/// genes share far more structure than any model here has. Allowed to expect little noise, a short
/// series would explain that structure by whichever regulator happens to fit.
constexpr double kLeastNoiseShare = 0.5, kMostNoiseShare = 1.2;

/// Dirichlet prior of the shares of grid levels. "No trend" has as much weight as all trends.
double share_prior(int axis, int level) {
    return axis == grid::kTrendSize && level == 0 ? 3.5 : 0.5;
}

/// Its mean is from `least` to 20 times the usual one.
void draw_slab(int slab, double least, const EffectSums& sums, Hyperparameters& hyper,
               Random& random) {
    const double usual = usual_effect(slab), edges = sums.edges[slab], folded = sums.folded[slab];
    const double mean =
        slice_within(hyper.slab_mean[slab], usual * least, usual * 20, random, [&](double x) {
            const double log_ratio = std::log(x / usual);
            return (folded - 0.5 * edges * x) * x / hyper.slab_variance[slab] - log_ratio -
                   0.5 * std::pow(log_ratio / kSlabMeanSpread, 2);
        });
    const double squares = std::max(sums.squares[slab] - (2 * folded - edges * mean) * mean, 0.0);
    const double scale = kSlabScale * usual * usual + 0.5 * squares;
    hyper.slab_mean[slab] = static_cast<float>(mean);
    hyper.slab_variance[slab] = static_cast<float>(scale / random.gamma(kSlabShape + 0.5 * edges));
}

void draw_shares(const std::vector<TargetState>& targets, Hyperparameters& hyper, Random& random) {
    for (int axis = 0; axis < grid::kAxes; ++axis) {
        std::array<int, grid::kMostLevels> counts{};
        for (const TargetState& target : targets) ++counts[grid::level(target.dynamics, axis)];
        // Only ratios within an axis matter, so the gamma draws need no normalising.
        for (int level = 0; level < grid::kLevels[axis]; ++level) {
            const double share = random.gamma(share_prior(axis, level) + counts[level]);
            hyper.log_shares[axis * grid::kMostLevels + level] =
                static_cast<float>(std::log(std::max(share, 1e-30)));
        }
    }
}

}  // namespace

void EffectSums::add_effects(const Problem& problem, const TargetSampler& sampler,
                             const TargetState& state) {
    for (int parent = 0; parent < sampler.parents(); ++parent) {
        const int slab = problem.slab_of(sampler.candidate(parent));
        const double effect = sampler.folded_effect(parent, state);
        ++edges[slab];
        folded[slab] += effect;
        squares[slab] += effect * effect;
    }
}

void EffectSums::add_smoothing(const Problem& problem, TargetSampler& sampler) {
    if (sampler.parents() == 0) return;
    using One = Eigen::Array<float, 1, 1>;
    const auto change = [&](int row) {
        float sum = 0;
        for (int parent = 0; parent < sampler.parents(); ++parent) {
            const int drive = sampler.candidate(parent) - problem.factors;
            if (drive >= 0) sum += sampler.effect(parent) * problem.smoothing(row, drive);
        }
        return sum;
    };
    const Eigen::VectorXf& residuals = sampler.residuals();
    whiten<One>(sampler.filter(), change, kAbsent, [&](int row, const One& whitened) {
        const float weighted = whitened[0] * sampler.reweight();
        smoothing_slope += weighted * residuals[row];
        smoothing_curvature += weighted * whitened[0];
    });
}

void EffectSums::add(const EffectSums& other) {
    for (int slab = 0; slab < kSlabs; ++slab) {
        edges[slab] += other.edges[slab];
        folded[slab] += other.folded[slab];
        squares[slab] += other.squares[slab];
    }
    smoothing_slope += other.smoothing_slope;
    smoothing_curvature += other.smoothing_curvature;
}

Hyperparameters starting_hyperparameters() {
    Hyperparameters hyper{};
    for (int slab = 0; slab < kSlabs; ++slab) {
        hyper.slab_mean[slab] = static_cast<float>(usual_effect(slab));
        hyper.slab_variance[slab] =
            static_cast<float>(kSlabScale * std::pow(usual_effect(slab), 2));
    }
    hyper.slab_variance[kGene] = 0.25f;  // Wide, so that strong leaders are within reach.
    hyper.noise_share = 0.6f;
    return hyper;
}

void draw_opening_slab(const EffectSums& sums, Hyperparameters& hyper, Random& random) {
    draw_slab(kGene, 1, sums, hyper, random);
}

void draw_hyperparameters(const Problem& problem, const EffectSums& sums, State& state,
                          Random& random) {
    Hyperparameters& hyper = state.hyper;
    for (int slab = kInput; slab < kKinds + problem.factors; ++slab)
        draw_slab(slab, 0.05, sums, hyper, random);

    double sharpness = 0;
    for (int target = 0; target < problem.targets(); ++target) {
        sharpness += problem.expected_noise[target] / state.targets[target].noise;
    }
    hyper.noise_share = static_cast<float>(slice_within(
        hyper.noise_share, kLeastNoiseShare, kMostNoiseShare, random, [&](double share) {
            const double belief = 0.5 * prior::kNoiseBelief;
            return (belief * problem.targets() - 1) * std::log(share) - belief * sharpness * share;
        }));
    draw_shares(state.targets, hyper, random);
}

void draw_smoothing(const EffectSums& sums, Hyperparameters& hyper, Random& random) {
    hyper.smoothing =
        static_cast<float>(slice_within(hyper.smoothing, 0, 1, random, [&](double smoothing) {
            const double change = smoothing - hyper.smoothing;
            return change * (sums.smoothing_slope - 0.5 * sums.smoothing_curvature * change);
        }));
}

}  // namespace genetide::network
