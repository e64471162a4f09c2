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

/// The targets from `begin` to `end`, which share one setting up of the candidates for each draw.
class Group {
public:
    Group(const Problem& problem, std::span<const State> draws, int first_target, int begin,
          int end, const SummaryOptions& options)
        : problem_(problem),
          draws_(draws),
          options_(options),
          first_target_(first_target),
          begin_(begin),
          end_(end),
          candidates_(problem),
          all_(candidates_),
          shortlist_(candidates_),
          workspace_(problem),
          sampler_(problem),
          estimates_(end - begin, Estimate(problem.candidates())) {
        if (problem.shortlist > 0) learn_promises();
    }

    Summary summarise(Team& team) {
        const int batch_size = count() / options_.batches,
                  batch_visits = batch_size * options_.visits;
        Summary summary;
        for (int draw = 0; draw < count(); ++draw) {
            candidates_.set(draws_[draw], kExpected);
            if (!promises_) all_.take_all();
            for (int target = begin_; target < end_; ++target) {
                const TargetState state = visit(target, draw, team);
                if (draw % options_.keep_every == 0)
                    keep_effects(sampler_, state, target, draw / options_.keep_every,
                                 summary.effects);
                if ((draw + 1) % batch_size == 0)
                    estimates_[target - begin_].close_batch(batch_visits);
            }
        }
        for (int target = begin_; target < end_; ++target) {
            list_edges(problem_, target, estimates_[target - begin_], batch_visits, options_,
                       summary.edges);
        }
        team.advance(end_ - begin_);
        return summary;
    }

private:
    int count() const { return static_cast<int>(draws_.size()); }
    Random stream(std::uint64_t target, std::uint64_t draw) const {
        return {options_.seed, kSummaryStream, target, draw};
    }

    void learn_promises() {
        promises_.emplace(problem_, end_ - begin_);
        Eigen::ArrayXf odds = Eigen::ArrayXf::Zero(problem_.candidates());
        for (const State& draw : draws_) odds += draw.log_odds.row(kExpected).array().exp();
        shortlist_.weigh_by((odds / static_cast<float>(count())).log());
        for (int guide = 1; guide <= kGuides; ++guide) {
            const State& draw = draws_[guide * (count() - 1) / kGuides];
            candidates_.set(draw, kExpected);
            all_.take_all();
            for (int target = begin_; target < end_; ++target) {
                Random random = stream(target, count() + guide);
                TargetState state = draw.targets[target - first_target_];
                sampler_.begin(target, all_, guide, workspace_, state, random);
                promises_->learn(target - begin_, all_, sampler_);
            }
        }
    }

    /// Tallies the visits from one draw, and returns the state that they end in.
    TargetState visit(int target, int draw, Team& team) {
        Random random = stream(target, draw);
        const Table& log_odds = draws_[draw].log_odds;
        const TargetState& drawn = draws_[draw].targets[target - first_target_];
        TargetState state = drawn;
        for (int turn = draw; turn < draw + options_.visits; ++turn) {
            team.advance(0);
            const Columns& columns =
                promises_ ? shortlist_.draw(*promises_, target - begin_, state, random) : all_;
            sampler_.begin(target, columns, turn, workspace_, state, random);
            for (const int j : drawn.slots) {
                if (j >= 0)
                    sampler_.add_log_odds(j,
                                          log_odds(kExpectedOfParent, j) - log_odds(kExpected, j));
            }
            sampler_.draw_parents(state, random);
            sampler_.record(estimates_[target - begin_].tallies);
            sampler_.finish(state, random);
        }
        return state;
    }

    const Problem& problem_;
    std::span<const State> draws_;
    const SummaryOptions& options_;
    int first_target_, begin_, end_;
    Candidates candidates_;
    Columns all_;
    std::optional<Promises> promises_;
    Shortlist shortlist_;
    Workspace workspace_;
    TargetSampler sampler_;
    std::vector<Estimate> estimates_;
};

}  // namespace

Summary summarise(const Problem& problem, std::span<const State> draws, int first_target,
                  const SummaryOptions& options, Team& team) {
    if (options.batches < 2 || draws.empty() || draws.size() % options.batches != 0) {
        throw std::invalid_argument("the draws must fall into two or more equal batches");
    }
    const int end = first_target + static_cast<int>(draws.front().targets.size());
    const int size = problem.shortlist > 0 ? 32 : 8;
    std::vector<Summary> parts((end - first_target + size - 1) / size);
    team.for_each(std::ssize(parts), [&](std::int64_t group, int) {
        const int begin = first_target + static_cast<int>(group) * size;
        parts[group] =
            Group(problem, draws, first_target, begin, std::min(begin + size, end), options)
                .summarise(team);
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
