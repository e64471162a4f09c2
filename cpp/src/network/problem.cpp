#include "genetide/network/problem.hpp"

#include <algorithm>
#include <stdexcept>

namespace genetide::network {

void Problem::check() const {
    const auto require = [](bool holds, const char* message) {
        if (!holds) throw std::invalid_argument(message);
    };
    require(!rows.empty() && rows.front().step == kStarts, "the first row must start a track");
    require(std::ranges::all_of(rows, [&](const Row& row) { return row.step < steps.size(); }),
            "a row names a step that does not exist");
    require(std::ranges::is_partitioned(rows, &Row::common), "mean courses must come first");
    require(factors >= 0 && factors <= kMostFactors, "too many hidden factors");
    require(inputs >= 0 && inputs <= drives.cols(), "more inputs than drives");
    require(candidates() <= INT16_MAX, "too many candidate parents");
    require(drives.rows() == row_count() && smoothing.rows() == row_count() &&
                smoothing.cols() == drives.cols(),
            "drives and smoothing need one row for each row");
    require(responses.cols() == row_count() && counting.cols() == row_count() &&
                counting.rows() == targets() && expected_noise.size() == targets() &&
                own.size() == targets(),
            "the targets' tables differ in size");
    require((own.array() < candidates()).all(), "a target's own column does not exist");
    require((leaders.array() >= factors && leaders.array() < candidates()).all(),
            "a leader does not exist");
    require(shortlist >= 0 && !(shortlist > 0 && moves_hubs), "hub moves need all candidates");
    require(leader_spreads.size() == leaders.size(), "each leader needs a spread");
    require(std::ranges::is_sorted(listed, {}, &ListedEdge::target), "listed edges are unsorted");
    for (const ListedEdge& edge : listed) {
        require(edge.target >= 0 && edge.target < targets() && edge.candidate >= 0 &&
                    edge.candidate < candidates() && edge.candidate != own[edge.target] &&
                    edge.weight_class > 0 && edge.weight_class < kPriorClasses,
                "a listed edge is out of range");
    }
}

}  // namespace genetide::network
