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
    : columns_(candidates),
      odds_(blocks_for(candidates.problem.candidates()), Lanes::Zero()),
      chances_(odds_) {}

void Shortlist::weigh_by(const Eigen::ArrayXf& log_odds) {
    // Factors are always listed, so they take no share of the chances.
    const int factors = columns_.candidates.problem.factors;
    Eigen::ArrayXf::Map(odds_[0].data() + factors, log_odds.size() - factors) =
        log_odds.tail(log_odds.size() - factors).max(-60.0f).min(20.0f).exp();
}

[[gnu::flatten]] const Columns& Shortlist::draw(const Promises& promises, int index,
                                                const TargetState& state, Random& random) {
    const Problem& problem = columns_.candidates.problem;
    const std::span chances = chances_;
    const Lanes* odds = odds_.data();
    Lanes total = Lanes::Zero();
    for (std::size_t pack = 0; pack < chances.size(); ++pack) {
        const Lanes weights =
            (odds[pack] * promises.of(index, static_cast<int>(pack))).min(kMostWeight);
        chances[pack] = weights;
        total += weights;
    }
    const float scale = static_cast<float>(problem.shortlist) / (total.sum() + 1e-36f);
    // The least chance is far above the steps of the uniform numbers.
    constexpr float kLeastChance = 0x1p-13f;

    chosen_.resize(problem.factors);
    std::iota(chosen_.begin(), chosen_.end(), 0);
    for (const int parent : state.slots) {
        if (parent >= problem.factors) chosen_.push_back(parent);
    }
    // Each lane gathers a bit from each of 32 packs, which keeps branches out of the long loop.
    Random own = random;
    for (int first = 0, packs = static_cast<int>(chances.size()); first < packs; first += 32) {
        std::array<std::uint32_t, kLanes> hits{};
        for (int pack = first; pack < std::min(first + 32, packs); ++pack) {
            const Lanes margins = draw_uniforms(own) - (scale * chances[pack] + kLeastChance);
#pragma omp simd
            for (int lane = 0; lane < kLanes; ++lane)
                hits[lane] |=
                    std::bit_cast<std::uint32_t>(margins.data()[lane]) >> 31 << (pack - first);
        }
        for (int lane = 0; lane < kLanes; ++lane) {
            for (auto bits = hits[lane]; bits != 0; bits &= bits - 1) {
                const int candidate = (first + std::countr_zero(bits)) * kLanes + lane;
                if (candidate >= problem.factors && candidate < problem.candidates() &&
                    std::ranges::count(state.slots, static_cast<std::int16_t>(candidate)) == 0)
                    chosen_.push_back(candidate);
            }
        }
    }
    random = own;

    columns_.take(chosen_);
    for (int block = 0; block < columns_.blocks(); ++block) {
        Block taken = Block::Ones();
        const int end = std::min((block + 1) * kBlock, columns_.size());
        for (int column = std::max(block * kBlock, kFirstCandidate + problem.factors); column < end;
             ++column) {
            taken[column % kBlock] =
                scale * chances[0].data()[columns_.candidate_of(column)] + kLeastChance;
        }
        columns_.log_odds[block] -= quick_log(taken.min(1.0f));
    }
    return columns_;
}

}  // namespace genetide::network
