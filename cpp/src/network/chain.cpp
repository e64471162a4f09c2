#include "genetide/network/chain.hpp"

#include <algorithm>
#include <optional>
#include <ranges>

#include "genetide/network/factors.hpp"
#include "genetide/network/hubs.hpp"
#include "genetide/network/hyperparameters.hpp"
#include "genetide/network/odds.hpp"
#include "genetide/network/shortlist.hpp"

namespace genetide::network {
namespace {

/// Targets are summed in chunks that depend on the problem alone, so the sums do not depend on the
/// threads. A chunk is large enough to be worth a thread's wake-up.
int chunk_count(int targets) { return std::clamp(targets / 64, 1, 64); }

/// The factors, the leaders' errors and the smoothing all move the residuals, so they take turns.
constexpr int kTurns = 4, kSmoothingTurn = 0, kErrorsTurn = 2;

/// Once a member of a module passes for its regulator, an idle factor is too poor to replace it. So
/// the factors share the first sweeps only with the regulators that plainly lead.
constexpr int kOpeningSweeps = 30;
/// Without hub moves, a needless factor takes hundreds of sweeps to lose its targets, so its odds
/// start to fall in the opening, once it has had this long to find something to explain. With few
/// targets that is too short, and the factors that are lost leave false edges.
constexpr int kFormingSweeps = 10;

enum Stream : std::uint64_t { kStart, kShared, kPromises, kTargets };

class Chain {
public:
    Chain(const Problem& problem, const Stretch& stretch, State start, Team& team)
        : problem_(problem),
          stretch_(stretch),
          team_(team),
          state_(std::move(start)),
          candidates_(problem),
          all_(candidates_),
          odds_(problem),
          chunks_(chunk_count(problem.targets())),
          workspaces_(std::min(team.threads(), chunks_), Workspace(problem)),
          samplers_(problem_.moves_hubs ? problem.targets() : workspaces_.size(),
                    TargetSampler(problem)),
          sums_(chunks_),
          evidence_(chunks_) {
        if (problem_.moves_hubs) hubs_.emplace(problem, odds_);
        if (problem_.shortlist == 0) return;
        shortlists_ = std::vector(workspaces_.size(), Shortlist(candidates_));
        promises_.emplace(problem, problem.targets());
        if (stretch.guide) learn_promises(*stretch.guide);
    }

    const State& state() const { return state_; }
    Table close_batch() { return hubs_ ? hubs_->take_sums() : Table(); }

    void sweep(int number) {
        sweep_ = number;
        Random random = stream(kShared, 0);
        const bool opening = number < kOpeningSweeps, has_leaders = problem_.leaders.size() > 0;
        smoothing_turn_ = !opening && number % kTurns == kSmoothingTurn;
        const bool errors_turn =
            has_leaders && (opening ? number % 2 == 0 : number % kTurns == kErrorsTurn);
        const std::vector<Window> windows = draw_windows(problem_, random);
        for (int chunk = 0; chunk < chunks_; ++chunk) {
            sums_[chunk] = {};
            evidence_[chunk].reset(problem_, errors_turn, windows);
        }
        candidates_.set(state_, kDrawn);
        if (opening) candidates_.narrow_for_opening();
        if (!promises_) all_.take_all();
        for (Shortlist& shortlist : shortlists_) shortlist.weigh_by(candidates_.log_odds);

        if (problem_.moves_hubs && !opening) {
            visit_targets(true, false);
            hubs_->draw(samplers_, state_, random);
            visit_targets(false, true);
        } else {
            visit_targets(true, true);
        }

        for (int chunk = 1; chunk < chunks_; ++chunk) {
            sums_[0].add(sums_[chunk]);
            evidence_[0].add(evidence_[chunk]);
        }
        if (smoothing_turn_) {
            draw_smoothing(sums_[0], state_.hyper, random);
        } else {
            evidence_[0].draw(state_.factors, random);
        }
        if (opening) {
            if (has_leaders) draw_opening_slab(sums_[0], state_.hyper, random);
            if (!hubs_ && number >= kFormingSweeps) odds_.follow_opening(state_);
            return;
        }
        odds_.draw(state_, random);
        draw_hyperparameters(problem_, sums_[0], state_, random);
    }

private:
    Random stream(std::uint64_t part, std::uint64_t index) const {
        return {stretch_.seed, static_cast<std::uint64_t>(stretch_.chain),
                static_cast<std::uint64_t>(sweep_), part, index};
    }

    std::ranges::iota_view<int, int> targets_of(std::int64_t chunk) const {
        const auto first = [&](std::int64_t of) {
            return static_cast<int>(of * problem_.targets() / chunks_);
        };
        return std::views::iota(first(chunk), first(chunk + 1));
    }

    void learn_promises(const State& guide) {
        candidates_.set(guide, kExpected);
        all_.take_all();
        team_.for_each(chunks_, [&](std::int64_t chunk, int thread) {
            Random random = stream(kPromises, chunk);
            for (const int target : targets_of(chunk)) {
                team_.advance(0);
                TargetState state = guide.targets[target];
                samplers_[thread].begin(target, all_, target, workspaces_[thread], state, random);
                promises_->learn(target, all_, samplers_[thread]);
            }
        });
    }

    /// Begins each target's visit, finishes it, or does both.
    void visit_targets(bool begin, bool finish) {
        team_.for_each(chunks_, [&](std::int64_t chunk, int thread) {
            Random random = stream(kTargets + begin, chunk);
            EffectSums sums;
            for (const int target : targets_of(chunk)) {
                TargetSampler& sampler = samplers_[problem_.moves_hubs ? target : thread];
                TargetState& state = state_.targets[target];
                if (begin) begin_visit(target, sampler, thread, random);
                if (!finish) continue;
                sampler.finish(state, random);
                sums.add_effects(problem_, sampler, state);
                if (smoothing_turn_) {
                    sums.add_smoothing(problem_, sampler);
                } else {
                    evidence_[chunk].add(sampler);
                }
            }
            sums_[chunk] = sums;
        });
    }

    void begin_visit(int target, TargetSampler& sampler, int thread, Random& random) {
        team_.advance(0);
        TargetState& state = state_.targets[target];
        const Columns& columns =
            promises_ ? shortlists_[thread].draw(*promises_, target, state, random) : all_;
        // Hub moves redraw every edge anyway, so the dynamics and the slots can take turns.
        const bool slots_turn = (sweep_ + target) % 2 == 1;
        const bool keeps_filter = hubs_ && slots_turn && sweep_ > stretch_.first_sweep;
        sampler.begin(target, columns, keeps_filter ? std::nullopt : std::optional(sweep_),
                      workspaces_[thread], state, random);
        if (!hubs_ || slots_turn || sweep_ < kOpeningSweeps) sampler.draw_parents(state, random);
        sampler.leave_workspace();
    }

    const Problem& problem_;
    const Stretch& stretch_;
    Team& team_;
    State state_;
    Candidates candidates_;
    Columns all_;
    std::optional<Promises> promises_;
    std::vector<Shortlist> shortlists_;
    OddsSampler odds_;
    std::optional<HubSampler> hubs_;
    int chunks_, sweep_ = stretch_.first_sweep;
    bool smoothing_turn_ = false;
    std::vector<Workspace> workspaces_;
    std::vector<TargetSampler> samplers_;
    std::vector<EffectSums> sums_;
    std::vector<FactorEvidence> evidence_;
};

}  // namespace

State start_chain(const Problem& problem, std::uint64_t seed, int chain) {
    Random random{seed, static_cast<std::uint64_t>(chain), kStart};
    State state;
    constexpr int kNoTrend =
        ~((grid::kLevels[grid::kTrendSize] - 1) << grid::kShift[grid::kTrendSize]);
    for (const float noise : problem.expected_noise) {
        const auto dynamics = static_cast<std::uint16_t>(random.below(grid::kPoints) & kNoTrend);
        state.targets.push_back({{}, 0, dynamics, noise});
        state.targets.back().slots.fill(-1);
    }
    state.hyper = starting_hyperparameters();
    OddsSampler(problem).start(state, random);
    // Factors start as noise. Started from principal components, they take real hubs' targets.
    state.factors.resize(problem.hidden(), problem.row_count());
    for (float& value : state.factors.reshaped()) value = static_cast<float>(random.normal());
    state.factors.bottomRows(problem.leaders.size()).setZero();
    return state;
}

std::vector<Outcome> run_chains(const Problem& problem, const std::vector<Stretch>& stretches,
                                const std::vector<State>& starts, Team& team) {
    const auto chains = static_cast<int>(stretches.size());
    // Large problems share each sweep between the threads, and small ones share out the chains.
    const bool large = !problem.moves_hubs && chunk_count(problem.targets()) >= 16 * team.threads();
    const int side_by_side = large ? 1 : std::clamp(chains, 1, team.threads());
    std::vector<Outcome> outcomes(chains);
    Team(team, side_by_side).for_each(chains, [&](std::int64_t chain, int) {
        Team within(team, team.threads() / side_by_side);
        const Stretch& stretch = stretches[chain];
        Chain running(problem, stretch, starts[chain], within);
        for (int done = 1; done <= stretch.sweeps; ++done) {
            running.sweep(stretch.first_sweep + done - 1);
            if (done % stretch.thin == 0) outcomes[chain].draws.push_back(running.state());
            if (done % (stretch.batch > 0 ? stretch.batch : stretch.sweeps) == 0)
                outcomes[chain].probability_sums.push_back(running.close_batch());
            team.advance(1);
        }
    });
    return outcomes;
}

}  // namespace genetide::network
