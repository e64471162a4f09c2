// One target's whitened regression, kept ready to score every candidate as the next parent.
#pragma once

#include <utility>
#include <vector>

#include "genetide/network/dynamics.hpp"

namespace genetide::network {

constexpr int kMostTerms = 1 + kSlots;
using Coefficients = Eigen::Matrix<double, Eigen::Dynamic, 1, 0, kMostTerms>;

/// Holds every column's regression on the present terms. A term comes or goes by a rank-one
/// change (the sweep operator), so a slot costs far less than a new fit.
class Regression {
public:
    Regression(int rows, int blocks);

    /// Whitens all columns and fits the design. Its columns after the response become the terms.
    void start(const Columns& columns, const Design& design, const float* responses,
               const Filter& filter);
    void add(int column, float prior_mean);
    void remove(int term);

    int terms() const { return terms_; }
    int column_of(int term) const { return column_of_[term]; }
    int term_of(int column) const;

    /// A candidate's effect, were it added, has this precision. Its mean is `pull`, plus or minus
    /// the prior's, over the precision.
    template <class Pack>
    struct Evidence {
        Pack precision, pull;
    };
    /// For one block of candidates, with the term `without` left out unless it is -1.
    EIGEN_ALWAYS_INLINE Evidence<Block> evidence(int block, int without) const {
        return evidence_at<Block>(without,
                                  [&](const Block* all) -> const Block& { return all[block]; });
    }
    Evidence<float> evidence_of(int column, int without) const {
        return evidence_at<float>(without, [&](const Block* all) { return element(all, column); });
    }

    /// Draws the terms' coefficients, and returns the sum of the squared residuals.
    double draw(Random& random, Coefficients& drawn) const;
    void find_residuals(const Coefficients& coefficients, Eigen::VectorXf& residuals) const;

private:
    template <class Pack, class Select>
    EIGEN_ALWAYS_INLINE Evidence<Pack> evidence_at(int without, Select at) const {
        const Block* slope = slopes(std::max(without, 0));
        const float weight =
            without < 0 ? 0 : 1 / static_cast<float>(covariance_(without, without));
        const auto unexplained = at(unexplained_.data()) + at(slope) * at(slope) * weight;
        // Rounding can take it just below zero.
        using std::abs;
        return {abs(unexplained) + at(columns_->precision.data()),
                at(pull_.data()) + at(slope) * (slope[0][kResponse] * weight)};
    }

    Block* slopes(int term) { return &slopes_[static_cast<std::size_t>(term) * blocks_]; }
    const Block* slopes(int term) const {
        return &slopes_[static_cast<std::size_t>(term) * blocks_];
    }
    const Block* whitened(int block) const {
        return &whitened_[static_cast<std::size_t>(block) * rows_];
    }
    /// A whitened column, whose rows lie `kBlock` floats apart.
    const float* values_of(int column) const {
        return whitened(column / kBlock)->data() + column % kBlock;
    }
    void whiten_block(int block, const float* responses, const Filter& filter);
    /// Makes a term of the column, whose products with all columns wait in the next `slopes`.
    void sweep_in(int column, float prior_mean);

    int rows_, blocks_, terms_ = 0;
    const Columns* columns_ = nullptr;
    std::array<int, kMostTerms> column_of_{};
    std::array<float, kMostTerms> prior_means_{};
    Eigen::Matrix<double, kMostTerms, kMostTerms> covariance_;
    std::vector<Block> whitened_, slopes_, unexplained_, pull_;
};

}  // namespace genetide::network
