// The columns that a target regresses on, laid out for the scan over candidates.
#pragma once

#include <span>
#include <vector>

#include "genetide/network/candidates.hpp"

namespace genetide::network {

class Columns {
public:
    explicit Columns(const Candidates& source);

    /// The blocks that all candidates would fill.
    static int most_blocks(const Problem& problem) {
        return (kFirstCandidate + problem.candidates() + kBlock - 1) / kBlock;
    }

    /// Lays out these candidates as they are now. The list starts with all the factors, in order.
    void take(std::span<const int> chosen);
    void take_all();

    int blocks() const { return blocks_; }
    int size() const { return kFirstCandidate + static_cast<int>(chosen_.size()); }
    int candidate_of(int column) const { return chosen_[column - kFirstCandidate]; }
    /// -1 if the candidate was not taken.
    int column_of(int candidate) const { return column_of_[candidate]; }

    /// One block of columns, row by row.
    const Block* drives(int block) const {
        return &drives_[static_cast<std::size_t>(block) * padded_rows_];
    }

    float prior_mean(int column, bool represses) const {
        const float mean = element(prior_pull.data(), column) / element(precision.data(), column);
        return represses ? -mean : mean;
    }

    const Candidates& candidates;
    /// The candidate's log odds, and the log normaliser of its slab.
    std::vector<Block> log_odds, log_normaliser;
    std::vector<Block> precision, prior_pull;

private:
    int padded_rows_, blocks_ = 0;
    std::vector<int> chosen_, column_of_;
    std::vector<Block> drives_;
};

}  // namespace genetide::network
