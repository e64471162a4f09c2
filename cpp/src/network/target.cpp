#include "genetide/network/target.hpp"

#include <algorithm>
#include <utility>

namespace genetide::network {
namespace {

/// The Bayes factor of the slab is exp(exponent) * deviation * (1 + other_half), times a
/// normaliser.
struct SlabFit {
    Block exponent, deviation;
    Block other_half;  ///< The odds of the half that the data speak against.

    EIGEN_ALWAYS_INLINE SlabFit(const Regression::Evidence<Block>& evidence,
                                const Block& prior_pull)
        : deviation(evidence.precision.rsqrt()) {
        const Block data = evidence.pull.abs() * deviation, prior = prior_pull * deviation;
        exponent = 0.5f * (data + prior).square();
        other_half = quick_exp(-2 * data * prior);
    }
};

/// Far past where an edge is certain under any odds that a hub move tries.
constexpr float kMostLogFactor = 40;

int slot_of(const TargetState& state, int candidate) {
    return static_cast<int>(std::ranges::find(state.slots, candidate) - state.slots.begin());
}

}  // namespace

TargetSampler::TargetSampler(const Problem& problem)
    : problem_(problem),
      regression_(problem.row_count(), Columns::most_blocks(problem)),
      weights_(Columns::most_blocks(problem)),
      multipliers_(weights_.size()),
      block_weights_(weights_.size()) {}

void TargetSampler::begin(int target, const Columns& columns, std::optional<int> turn,
                          Workspace& workspace, TargetState& state, Random& random) {
    target_ = target;
    columns_ = &columns;
    const Design design(columns, state);
    if (turn) workspace.dynamics.draw(target, columns, design, *turn, state, filter_, random);
    filter_.scale = std::sqrt(filter_.volume / state.noise);
    regression_.start(columns, design, problem_.responses.row(target).data(), filter_,
                      workspace.whitened);

    log_prior_ = columns.log_normaliser;
    for (const ListedEdge& edge :
         std::ranges::equal_range(problem_.listed, target, {}, &ListedEdge::target)) {
        add_log_odds(edge.candidate, columns.candidates.log_boost[edge.weight_class]);
    }
    if (problem_.own[target] >= 0) add_log_odds(problem_.own[target], kNever);
}

void TargetSampler::add_log_odds(int candidate, float change) {
    if (const int column = columns_->column_of(candidate); column >= 0)
        element(log_prior_.data(), column) += change;
}

void TargetSampler::draw_parents(TargetState& state, Random& random) {
    // A parent may not fill a second slot, so its log prior is put away while it holds one.
    std::array<float, kSlots> put_away;
    put_away.fill(kNever);
    const auto swap_prior = [&](int slot) {
        if (state.slots[slot] < 0) return;
        std::swap(put_away[slot],
                  element(log_prior_.data(), columns_->column_of(state.slots[slot])));
    };
    for (int slot = 0; slot < kSlots; ++slot) swap_prior(slot);

    // One scan serves the empty slots that follow each other, until one of them is filled.
    bool scanned_for_empty = false;
    for (int slot = 0; slot < kSlots; ++slot) {
        const int old_column = state.slots[slot] < 0 ? -1 : columns_->column_of(state.slots[slot]);
        const int term = old_column < 0 ? -1 : regression_.term_of(old_column);
        swap_prior(slot);
        if (term >= 0 || !scanned_for_empty) scan(term);

        const Choice choice = pick(term, random);
        if (choice.column != old_column || choice.represses != (state.represses >> slot & 1)) {
            fill_slot(slot, choice, state);
        }
        scanned_for_empty = term < 0 && choice.column < 0;
        swap_prior(slot);
    }
    for (int slot = 0; slot < kSlots; ++slot) swap_prior(slot);
}

void TargetSampler::scan(int without) {
    Block highest = Block::Zero();
    for (int block = 0; block < columns_->blocks(); ++block) {
        const auto [precision, pull] = regression_.evidence(block, without);
        multipliers_[block] = precision.rsqrt();
        weights_[block] =
            log_prior_[block] + columns_->log_odds[block] +
            0.5f * ((pull.abs() + columns_->prior_pull[block]) * multipliers_[block]).square();
        highest = highest.max(weights_[block]);
    }
    const float top = highest.maxCoeff();
    // A set of m parents fills the slots in kSlots! / (kSlots - m)! ways; this divides that out.
    const int others = parents() - (without >= 0);
    // Each weight stands for two: see `pick`.
    total_weight_ = empty_weight_ = 0.5f * static_cast<float>(kSlots - others) * std::exp(-top);
    for (int block = 0; block < columns_->blocks(); ++block) {
        weights_[block] = quick_exp(weights_[block] - top) * multipliers_[block];
        total_weight_ += block_weights_[block] = weights_[block].sum();
    }
}

TargetSampler::Choice TargetSampler::pick(int without, Random& random) const {
    // The scan weighs both halves of the slab like the better one, which saves an exponential for
    // each candidate. Rejection makes up for it.
    while (true) {
        const int column = pick_column(random);
        if (column < 0) return {column, false};
        const float log_odds = log_odds_of_repressing(without, column);
        const double uniform = 2 * random.uniform();
        if (uniform < 1) return {column, log_odds > 0};
        if (uniform - 1 < std::exp(-std::abs(log_odds))) return {column, log_odds <= 0};
    }
}

int TargetSampler::pick_column(Random& random) const {
    constexpr int kStride = 8;
    double rest = random.uniform() * total_weight_ - empty_weight_;
    for (int block = 0; rest >= 0 && block < columns_->blocks(); ++block) {
        if (rest >= block_weights_[block]) {
            rest -= block_weights_[block];
            continue;
        }
        for (int first = 0; first < kBlock; first += kStride) {
            const auto part = weights_[block].segment<kStride>(first);
            if (const float sum = part.sum(); rest >= sum) {
                rest -= sum;
                continue;
            }
            for (int place = 0; place < kStride; ++place) {
                if ((rest -= part[place]) < 0) return block * kBlock + first + place;
            }
        }
    }
    return -1;
}

float TargetSampler::log_odds_of_repressing(int without, int column) const {
    const auto [precision, pull] = regression_.evidence_of(column, without);
    return -2 * pull * element(columns_->prior_pull.data(), column) / precision;
}

void TargetSampler::fill_slot(int slot, Choice choice, TargetState& state) {
    const auto [column, represses] = choice;
    if (state.slots[slot] >= 0)
        regression_.remove(regression_.term_of(columns_->column_of(state.slots[slot])));
    if (column >= 0) regression_.add(column, columns_->prior_mean(column, represses));
    state.slots[slot] = static_cast<std::int16_t>(column < 0 ? -1 : columns_->candidate_of(column));
    state.represses =
        static_cast<std::uint16_t>((state.represses & ~(1 << slot)) | represses << slot);
}

std::vector<Block> TargetSampler::best_chances() {
    std::vector<Block> best(columns_->blocks(), Block::Zero());
    for (int term = parents() < kSlots ? 0 : 1; term < regression_.terms(); ++term) {
        scan(term == 0 ? -1 : term);
        // A rival of a parent has one slot to win; a newcomer has every free one.
        const float scale = static_cast<float>(term == 0 ? kSlots - parents() : 1) / total_weight_;
        for (int block = 0; block < columns_->blocks(); ++block)
            best[block] = best[block].max(weights_[block] * scale);
    }
    return best;
}

struct TargetSampler::Weighed {
    Block pull;
    SlabFit fit;
    Block multiplier;  ///< Of exp(fit.exponent); 0 for a newcomer when all slots are full.
};

EIGEN_ALWAYS_INLINE TargetSampler::Weighed TargetSampler::weigh(int block) const {
    auto evidence = regression_.evidence(block, -1);
    Block allowed = Block::Constant(parents() < kSlots);
    for (int term = 1; term < regression_.terms(); ++term) {
        const int column = regression_.column_of(term), place = column % kBlock;
        if (column / kBlock != block) continue;
        const auto [precision, pull] = regression_.evidence_of(column, term);
        evidence.precision[place] = precision, evidence.pull[place] = pull;
        allowed[place] = 1;
    }
    const SlabFit fit(evidence, columns_->prior_pull[block]);
    return {evidence.pull, fit, fit.deviation * (1 + fit.other_half) * allowed};
}

Block TargetSampler::bayes_factors(int block) const {
    const auto [pull, fit, multiplier] = weigh(block);
    return quick_exp((log_prior_[block] + fit.exponent).min(kMostLogFactor)) * multiplier;
}

void TargetSampler::toggle(int column, TargetState& state, Random& random) {
    int slot = slot_of(state, columns_->candidate_of(column));
    if (slot < kSlots) return fill_slot(slot, {-1, false}, state);
    // Every order of the slots is equally likely, so a newcomer takes any empty one.
    do {
        slot = random.below(kSlots);
    } while (state.slots[slot] >= 0);
    const float against = std::min(-log_odds_of_repressing(-1, column), kMostLogFactor);
    fill_slot(slot, {column, random.uniform() * (1 + std::exp(against)) < 1}, state);
}

void TargetSampler::record(std::span<Tally> tallies) const {
    for (int block = 0; block < columns_->blocks(); ++block) {
        const auto [pull, fit, multiplier] = weigh(block);
        const Block log_odds = log_prior_[block] + columns_->log_odds[block] + fit.exponent;
        const Block odds = quick_exp(log_odds.min(kMostLogFactor)) * multiplier;
        const Block weight = odds / (1 + odds), variance = fit.deviation.square();
        const Block data = pull * variance, prior = columns_->prior_pull[block] * variance;
        // How far the two halves of the slab together move the mean away from zero.
        const Block lean = prior * (1 - fit.other_half) / (1 + fit.other_half);
        const Block first = weight * data * (1 + lean / data.abs().max(1e-20f));
        const Block second =
            weight * (data.square() + 2 * data.abs() * lean + prior.square() + variance);
        const int end = std::min((block + 1) * kBlock, columns_->size());
        for (int column = std::max(block * kBlock, kFirstCandidate); column < end; ++column) {
            Tally& sums = tallies[columns_->candidate_of(column)];
            sums.weight += weight[column % kBlock];
            sums.first += first[column % kBlock];
            sums.second += second[column % kBlock];
        }
    }
}

void TargetSampler::finish(TargetState& state, Random& random) {
    const double misfit = regression_.draw(random, coefficients_);
    const double expected =
        columns_->candidates.hyper.noise_share * problem_.expected_noise[target_];
    const double squares = state.noise * misfit + prior::kNoiseBelief * expected;
    const auto noise = static_cast<float>(
        0.5 * squares / random.gamma(0.5 * (filter_.rows_seen + prior::kNoiseBelief)));
    reweight_ = state.noise / noise;
    state.noise = noise;
}

float TargetSampler::folded_effect(int parent, const TargetState& state) const {
    return state.represses >> slot_of(state, candidate(parent)) & 1 ? -effect(parent)
                                                                    : effect(parent);
}

}  // namespace genetide::network
