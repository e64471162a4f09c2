#include "genetide/network/summary.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include "genetide/network/shortlist.hpp"

namespace genetide::network {
namespace {

constexpr std::uint64_t kSummaryStream = UINT64_MAX;
/// The draws from which shortlists learn what is promising.
constexpr int kGuides = 2;

/// One target's sums by candidate, and those of its batches' mean probabilities and their squares.
struct Estimate {
    explicit Estimate(int candidates)
        : tallies(candidates), means(candidates), squares(candidates) {}

    std::vector<Tally> tallies;
    std::vector<float> means, squares;

    void close_batch(int visits) {
        for (std::size_t j = 0; j < means.size(); ++j) {
            const float mean = std::exchange(tallies[j].weight, 0) / static_cast<float>(visits);
            means[j] += mean;
            squares[j] += mean * mean;
        }
    }
};

void list_edges(const Problem& problem, int target, const Estimate& estimate, int batch_visits,
                const SummaryOptions& options, std::vector<Edge>& edges) {
    const auto batches = static_cast<float>(options.batches);
    float best = 0;
    for (int j = problem.first_of(kGene); j < problem.candidates(); ++j)
        best = std::max(best, estimate.means[j]);
    const float least = std::min(options.least_probability * batches, best);
    for (int j = 0; j < problem.candidates(); ++j) {
        const float sum = estimate.means[j], probability = std::min(sum / batches, 1.0f);
        if (j == problem.own[target] || (problem.kind_of(j) == kGene && sum < least)) continue;
        const float spread = estimate.squares[j] / batches - probability * probability;
        const float weight = std::max(sum * static_cast<float>(batch_visits), 1e-37f);
        const float effect = estimate.tallies[j].first / weight;
        const float variance = estimate.tallies[j].second / weight - effect * effect;
        edges.push_back({target, j, probability, std::sqrt(std::max(spread, 0.0f) / (batches - 1)),
                         effect, std::sqrt(std::max(variance, 0.0f))});
    }
}

void keep_effects(const TargetSampler& sampler, const TargetState& state, int target, int draw,
                  std::vector<DrawnEffect>& effects) {
    const auto number = static_cast<std::int16_t>(draw);
    effects.push_back({target, number, -1, grid::value(state.dynamics, grid::kPersistence)});
    for (int parent = 0; parent < sampler.parents(); ++parent) {
        effects.push_back({target, number, static_cast<std::int16_t>(sampler.candidate(parent)),
                           sampler.effect(parent)});
    }
}

Summary summarise_group(const Problem& problem, std::span<const State> draws, int first_target,
                        int begin, int end, const SummaryOptions& options, Team& team) {
    const auto count = static_cast<int>(draws.size());
    const int batch_size = count / options.batches;
    const auto stream = [&](std::uint64_t target, std::uint64_t draw) {
        return Random{options.seed, kSummaryStream, target, draw};
    };
    Candidates candidates(problem);
    Columns all(candidates);
    Workspace workspace(problem);
    TargetSampler sampler(problem);
    std::vector<Estimate> estimates(end - begin, Estimate(problem.candidates()));
    std::optional<Promises> promises;
    Shortlist shortlist(candidates);
    if (problem.shortlist > 0) {
        promises.emplace(problem, end - begin);
        Eigen::ArrayXf odds = Eigen::ArrayXf::Zero(problem.candidates());
        for (const State& draw : draws) odds += draw.log_odds.row(kExpected).array().exp();
        shortlist.weigh_by((odds / static_cast<float>(count)).log());
        for (int guide = 1; guide <= kGuides; ++guide) {
            const State& draw = draws[guide * (count - 1) / kGuides];
            candidates.set(draw, kExpected);
            all.take_all();
            for (int target = begin; target < end; ++target) {
                Random random = stream(target, count + guide);
                TargetState state = draw.targets[target - first_target];
                sampler.begin(target, all, guide, workspace, state, random);
                promises->learn(target - begin, all, sampler);
            }
        }
    }

    Summary summary;
    for (int draw = 0; draw < count; ++draw) {
        candidates.set(draws[draw], kExpected);
        if (!promises) all.take_all();
        const Table& log_odds = draws[draw].log_odds;
        for (int target = begin; target < end; ++target) {
            Random random = stream(target, draw);
            const TargetState& drawn = draws[draw].targets[target - first_target];
            TargetState state = drawn;
            Estimate& estimate = estimates[target - begin];
            for (int visit = 0; visit < options.visits; ++visit) {
                team.advance(0);
                const Columns& columns =
                    promises ? shortlist.draw(*promises, target - begin, state, random) : all;
                sampler.begin(target, columns, draw + visit, workspace, state, random);
                for (const int j : drawn.slots) {
                    if (j < 0) continue;
                    sampler.add_log_odds(j,
                                         log_odds(kExpectedOfParent, j) - log_odds(kExpected, j));
                }
                sampler.draw_parents(state, random);
                sampler.record(estimate.tallies);
                sampler.finish(state, random);
            }
            if (draw % options.keep_every == 0)
                keep_effects(sampler, state, target, draw / options.keep_every, summary.effects);
            if ((draw + 1) % batch_size == 0) estimate.close_batch(batch_size * options.visits);
        }
    }
    for (int target = begin; target < end; ++target) {
        list_edges(problem, target, estimates[target - begin], batch_size * options.visits, options,
                   summary.edges);
    }
    team.advance(end - begin);
    return summary;
}

}  // namespace

Summary summarise(const Problem& problem, std::span<const State> draws, int first_target,
                  const SummaryOptions& options, Team& team) {
    if (options.batches < 2 || draws.empty() || draws.size() % options.batches != 0) {
        throw std::invalid_argument("the draws must fall into two or more equal batches");
    }
    const int end = first_target + static_cast<int>(draws.front().targets.size());
    // So many targets share one setting up of the candidates for each draw.
    const int size = problem.shortlist > 0 ? 32 : 8;
    std::vector<Summary> parts((end - first_target + size - 1) / size);
    team.for_each(std::ssize(parts), [&](std::int64_t group, int) {
        const int begin = first_target + static_cast<int>(group) * size;
        parts[group] = summarise_group(problem, draws, first_target, begin,
                                       std::min(begin + size, end), options, team);
    });
    Summary summary;
    for (Summary& part : parts) {
        summary.edges.insert(summary.edges.end(), part.edges.begin(), part.edges.end());
        summary.effects.insert(summary.effects.end(), part.effects.begin(), part.effects.end());
        part = {};
    }
    return summary;
}

}  // namespace genetide::network
