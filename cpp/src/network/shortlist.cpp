#include "genetide/network/shortlist.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "genetide/common/uniforms.hpp"

namespace genetide::network {
namespace {

/// A code is the exponent and the first bit of a float, for factors from 2^-64 to 2^64.
constexpr int kCodeShift = 22, kCodeOfOne = 128;
constexpr std::uint32_t kCodeOffset =
    (std::bit_cast<std::uint32_t>(1.0f) >> kCodeShift) - kCodeOfOne;

/// Promises come from one state of the target, and would be too sure of themselves at full power.
constexpr float kTrust = 0.75f;

/// A candidate of this weight is all but sure to be listed, and more would only crowd out others.
constexpr float kMostWeight = 0.05f;

/// Of being listed, where it is below 1. The least is far above the steps of the uniform numbers.
template <class Weight>
EIGEN_ALWAYS_INLINE Weight chance(const Weight& weight, float scale) {
    return scale * weight + 0x1p-13f;
}

}  // namespace

Promises::Promises(const Problem& problem, int targets)
    : packs_(blocks_for(problem.candidates())),
      stride_((packs_ + kInWord - 1) / kInWord),
      codes_(static_cast<std::size_t>(targets) * stride_) {}

void Promises::learn(int index, const Columns& all, TargetSampler& sampler) {
    std::vector<Block> factors = sampler.best_chances();
    for (int block = 0; block < all.blocks(); ++block) {
        const Block log_factors = quick_log(factors[block].max(1e-30f)) - all.log_odds[block];
        factors[block] = quick_exp((kTrust * log_factors).min(40.0f).max(-40.0f));
    }
    factors.push_back(Block::Ones());  // the last pack of candidates may hang over
    const float* values = factors[0].data() + kFirstCandidate;
    for (int pack = 0; pack < packs_; ++pack) {
        Words& words = codes_[static_cast<std::size_t>(index) * stride_ + pack / kInWord];
        const int shift = 8 * (pack % kInWord);
#pragma omp simd
        for (int lane = 0; lane < kLanes; ++lane) {
            const auto code =
                (std::bit_cast<std::uint32_t>(values[pack * kLanes + lane]) >> kCodeShift) -
                kCodeOffset;
            const std::uint32_t old = words[lane] >> shift & 0xff;
            words[lane] += (std::max(code, old) - old) << shift;
        }
    }
}

EIGEN_ALWAYS_INLINE Lanes Promises::of(int index, int pack) const {
    const Words& words = codes_[static_cast<std::size_t>(index) * stride_ + pack / kInWord];
    const int shift = 8 * (pack % kInWord);
    Lanes factors;
#pragma omp simd
    for (int lane = 0; lane < kLanes; ++lane) {
        factors.data()[lane] =
            std::bit_cast<float>(((words[lane] >> shift & 0xff) + kCodeOffset) << kCodeShift);
    }
    return factors;
}

Shortlist::Shortlist(const Candidates& candidates)
    : problem_(candidates.problem),
      first_gene_(problem_.first_of(kGene)),
      columns_(candidates),
      odds_(blocks_for(problem_.candidates()), Lanes::Zero()),
      weights_(odds_) {}

void Shortlist::weigh_by(const Eigen::ArrayXf& log_odds) {
    const int genes = problem_.count_of(kGene);
    Eigen::ArrayXf::Map(odds_[0].data() + first_gene_, genes) =
        log_odds.tail(genes).max(-60.0f).min(20.0f).exp();
}

const Columns& Shortlist::draw(const Promises& promises, int index, const TargetState& state,
                               Random& random) {
    const float scale = weigh(promises, index);
    chosen_.resize(first_gene_);
    std::iota(chosen_.begin(), chosen_.end(), 0);
    for (const int parent : state.slots) {
        if (parent >= first_gene_) chosen_.push_back(parent);
    }
    choose_others(scale, state, Random{random()});

    columns_.take(chosen_);
    for (int block = 0; block < columns_.blocks(); ++block) {
        Block chances = Block::Ones();
        const int end = std::min((block + 1) * kBlock, columns_.size());
        for (int column = std::max(block * kBlock, kFirstCandidate + first_gene_); column < end;
             ++column) {
            const int candidate = columns_.candidate_of(column);
            chances[column % kBlock] =
                chance(weights_[candidate / kLanes][candidate % kLanes], scale);
        }
        columns_.log_odds[block] -= quick_log(chances.min(1.0f));
    }
    return columns_;
}

[[gnu::flatten]] float Shortlist::weigh(const Promises& promises, int index) {
    Lanes* weights = weights_.data();
    const Lanes* odds = odds_.data();
    Lanes total = Lanes::Zero();
    for (int pack = 0, packs = static_cast<int>(odds_.size()); pack < packs; ++pack) {
        const Lanes fresh = (odds[pack] * promises.of(index, pack)).min(kMostWeight);
        weights[pack] = fresh;
        total += fresh;
    }
    return static_cast<float>(problem_.shortlist) / (total.sum() + 1e-36f);
}

[[gnu::flatten]] void Shortlist::choose_others(float scale, const TargetState& state,
                                               Random random) {
    const Lanes* weights = weights_.data();
    // Each lane gathers a bit from each of 32 packs, which keeps branches out of the long loop.
    for (int first = 0, packs = static_cast<int>(odds_.size()); first < packs; first += 32) {
        std::array<std::uint32_t, kLanes> hits{};
        for (int pack = first; pack < std::min(first + 32, packs); ++pack) {
            const Lanes margins = draw_uniforms(random) - chance(weights[pack], scale);
#pragma omp simd
            for (int lane = 0; lane < kLanes; ++lane) {
                const std::uint32_t negative =
                    std::bit_cast<std::uint32_t>(margins.data()[lane]) >> 31;
                hits[lane] |= negative << (pack - first);
            }
        }
        for (int lane = 0; lane < kLanes; ++lane) {
            for (auto bits = hits[lane]; bits != 0; bits &= bits - 1) {
                const int candidate = (first + std::countr_zero(bits)) * kLanes + lane;
                if (candidate >= first_gene_ && candidate < problem_.candidates() &&
                    std::ranges::count(state.slots, static_cast<std::int16_t>(candidate)) == 0)
                    chosen_.push_back(candidate);
            }
        }
    }
}

}  // namespace genetide::network
