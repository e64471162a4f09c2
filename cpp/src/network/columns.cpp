#include "genetide/network/columns.hpp"

#include <numeric>

#include "genetide/common/transpose.hpp"

namespace genetide::network {

Columns::Columns(const Candidates& source)
    : candidates(source),
      padded_rows_(blocks_for(source.problem.row_count()) * kLanes),
      column_of_(source.problem.candidates(), -1) {}

void Columns::take_all() {
    std::vector<int> all(column_of_.size());
    std::iota(all.begin(), all.end(), 0);
    take(all);
}

void Columns::take(std::span<const int> chosen) {
    for (const int candidate : chosen_) column_of_[candidate] = -1;
    chosen_.assign(chosen.begin(), chosen.end());
    blocks_ = (size() + kBlock - 1) / kBlock;
    log_odds.assign(blocks_, Block::Zero());
    log_normaliser.assign(blocks_, Block::Constant(kNever));
    precision.assign(blocks_, Block::Constant(1 / prior::kInterceptVariance));
    prior_pull.assign(blocks_, Block::Zero());
    drives_.resize(std::max(drives_.size(), static_cast<std::size_t>(blocks_) * padded_rows_));

    for (int first = 0; first < blocks_ * kBlock; first += kLanes) {
        std::array<const float*, kLanes> sources;
        sources.fill(candidates.zeros());
        if (first == 0) sources[kIntercept] = candidates.intercept();
        const int end = std::min(first + kLanes, size());
        for (int column = std::max(first, kFirstCandidate); column < end; ++column) {
            const int candidate = candidate_of(column);
            const Candidates::Slab& slab = candidates.slab(candidate);
            column_of_[candidate] = column;
            sources[column - first] = candidates.drives(candidate);
            element(log_odds.data(), column) = candidates.log_odds[candidate];
            element(log_normaliser.data(), column) = slab.log_normaliser;
            element(precision.data(), column) = slab.precision;
            element(prior_pull.data(), column) = slab.pull;
        }
        Block& top = drives_[static_cast<std::size_t>(first / kBlock) * padded_rows_];
        transpose(sources, candidates.problem.row_count(), &top[first % kBlock], kBlock);
    }
}

}  // namespace genetide::network
