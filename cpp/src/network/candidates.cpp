#include "genetide/network/candidates.hpp"

#include <algorithm>

namespace genetide::network {

Candidates::Candidates(const Problem& given)
    : problem(given),
      drives_(Eigen::MatrixXf::Zero(blocks_for(given.row_count()) * kLanes,
                                    kFirstCandidate + given.candidates())),
      direct_(given.row_count(), Lanes::Zero()) {
    drives_.col(kIntercept).head(given.common_rows()).setOnes();
}

void Candidates::set(const State& state, Odds which) {
    hyper = state.hyper;
    log_odds = state.log_odds.row(which);
    std::ranges::transform(hyper.boost, log_boost.begin(), [](float x) { return std::log(x); });
    for (int slab = kInput; slab < kKinds + problem.factors; ++slab) {
        const float mean = hyper.slab_mean[slab], variance = hyper.slab_variance[slab];
        slabs_[slab] = {-0.5f * (std::log(4 * variance) + mean * mean / variance), 1 / variance,
                        mean / variance};
    }
    const int rows = problem.row_count();
    for (int row = 0; row < rows; ++row) {
        direct_[row].segment(kFirstCandidate, problem.factors) =
            state.factors.col(row).head(problem.factors);
    }

    if (hyper.smoothing != smoothing_) {
        smoothing_ = hyper.smoothing;
        drives_.topRightCorner(rows, problem.drives.cols()) =
            problem.drives + smoothing_ * problem.smoothing;
    }
    for (int leader = 0; leader < problem.leaders.size(); ++leader) {
        const int candidate = problem.leaders[leader], drive = candidate - problem.factors;
        for (int row = 0; row < rows; ++row) {
            const float spread =
                problem.leader_spreads[leader] * std::sqrt(problem.rows[row].sampling);
            drives_(row, kFirstCandidate + candidate) =
                problem.drives(row, drive) + smoothing_ * problem.smoothing(row, drive) +
                spread * state.factors(problem.factors + leader, row);
        }
    }
}

void Candidates::narrow_for_opening() {
    const Eigen::ArrayXf of_leaders = log_odds(problem.leaders);
    log_odds.tail(problem.count_of(kGene)) = kNever;
    log_odds(problem.leaders) = of_leaders;
    std::fill_n(&hyper.log_shares[grid::kTrendSize * grid::kMostLevels + 1], grid::kMostLevels - 1,
                -1e4f);
}

}  // namespace genetide::network
