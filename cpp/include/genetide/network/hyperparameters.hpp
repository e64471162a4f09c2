// What targets learn from each other: effect sizes, noise, usual dynamics and smoothing.
#pragma once

#include "genetide/network/target.hpp"

namespace genetide::network {

/// Sums over the targets that need their effects, which a State does not keep.
struct EffectSums {
    std::array<double, kSlabs> edges{}, folded{}, squares{};
    /// The log likelihood as a quadratic in a change of the smoothing.
    double smoothing_slope = 0, smoothing_curvature = 0;

    void add_effects(const Problem& problem, const TargetSampler& sampler,
                     const TargetState& state);
    void add_smoothing(const Problem& problem, TargetSampler& sampler);
    void add(const EffectSums& other);
};

Hyperparameters starting_hyperparameters();

/// Redraws the genes' slab, but not below its usual mean. The few leaders would draw that to zero,
/// which thousands of targets take hundreds of sweeps to leave.
void draw_opening_slab(const EffectSums& sums, Hyperparameters& hyper, Random& random);

/// Redraws the slabs, the typical noise and the shares of the grid's levels.
void draw_hyperparameters(const Problem& problem, const EffectSums& sums, State& state,
                          Random& random);

void draw_smoothing(const EffectSums& sums, Hyperparameters& hyper, Random& random);

}  // namespace genetide::network
