// Markov chains over all targets together.
#pragma once

#include <optional>
#include <vector>

#include "genetide/common/parallel.hpp"
#include "genetide/network/problem.hpp"

namespace genetide::network {

/// A stretch of one chain.
struct Stretch {
    std::uint64_t seed = 0;
    int chain = 0;
    int first_sweep = 0;
    int sweeps = 1;
    int thin = 1;   ///< A draw is kept after every `thin` sweeps.
    int batch = 0;  ///< Probabilities are summed over so many sweeps at a time; with 0, over all.
    /// An earlier state, which tells shortlists what is promising. Without one, the odds decide.
    std::optional<State> guide;
};

struct Outcome {
    std::vector<State> draws;
    std::vector<Table> probability_sums;  ///< By batch, those of `HubSampler`; empty without it.
};

/// A state with no edges, and with dynamics, odds and factors that differ from chain to chain.
State start_chain(const Problem& problem, std::uint64_t seed, int chain);

/// Runs each stretch from its start. Counts a step for each sweep.
std::vector<Outcome> run_chains(const Problem& problem, const std::vector<Stretch>& stretches,
                                const std::vector<State>& starts, Team& team);

}  // namespace genetide::network
