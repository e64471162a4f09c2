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

    /// Fits the design, whose columns after the response become the terms. All columns are
    /// whitened into `scratch`, which is borrowed until `give_back`.
    void start(const Columns& columns, const Design& design, const float* responses,
               const Filter& filter, std::vector<Block>& scratch);
    /// Terms are dearer to add from here on, but the whitened columns of many targets would not
    /// stay in any cache.
    void give_back() { whitened_ = nullptr; }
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
    const Eigen::VectorXf& residuals(const Coefficients& coefficients);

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
    Block* whitened(int block) { return whitened_ + static_cast<std::size_t>(block) * rows_; }
    void whiten_block(int block);
    /// Of one block of whitened columns with one of them.
    Block whitened_products(int block, int column);
    /// Of all columns with one, without the whitened ones.
    void find_products(int column, Block* out);
    /// Subtracts so much of a column from `drive_` and `direct_`.
    void subtract(int column, float coefficient);
    /// Whitens the column that those two describe, into `single_`.
    void whiten_single();
    /// Makes a term of the column, whose products with all columns wait in the next `slopes`.
    void sweep_in(int column, float prior_mean);

    int rows_, blocks_, terms_ = 0;
    const Columns* columns_ = nullptr;
    const Filter* filter_ = nullptr;
    const float* responses_ = nullptr;
    Block* whitened_ = nullptr;
    std::array<int, kMostTerms> column_of_{};
    std::array<float, kMostTerms> prior_means_{};
    Eigen::Matrix<double, kMostTerms, kMostTerms> covariance_;
    std::vector<Block> slopes_, unexplained_, pull_;
    Eigen::VectorXf drive_, direct_, single_;
};

}  // namespace genetide::network
