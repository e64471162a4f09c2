#include "genetide/network/regression.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace genetide::network {
namespace {

/// The products of a block's columns with one column, whose rows lie `kStride` floats apart.
template <int kStride>
EIGEN_ALWAYS_INLINE Block products(const Block* block, int rows, const float* column) {
    Block sums = Block::Zero();
    for (int row = 0; row < rows; ++row) sums += block[row] * column[row * kStride];
    return sums;
}

}  // namespace

Regression::Regression(int rows, int blocks)
    : rows_(rows),
      blocks_(blocks),
      slopes_(static_cast<std::size_t>(blocks) * kMostTerms),
      unexplained_(blocks),
      pull_(blocks),
      drive_(rows),
      direct_(rows),
      single_(rows) {}

void Regression::whiten_block(int block) {
    Block* out = whitened(block);
    const float* responses = responses_;
    const Block* drives = columns_->drives(block);
    const Lanes* factors = &columns_->candidates.direct(0);
    const Lanes response = Eigen::Vector<float, kLanes>::Unit(kResponse);
    // The packs of a row are independent, which hides the latency of the recursion.
    const auto whiten_packs = [&, drives, out, factors, responses](auto with_direct) {
        std::array<Memory<Lanes>, kBlock / kLanes> memories;
        Block norms = Block::Zero();
        for_each_row(*filter_, [&](auto trend, int row, const Gains<float>& gains) {
#pragma GCC unroll 4
            for (int pack = 0; pack < kBlock / kLanes; ++pack) {
                const auto drive = drives[row].segment<kLanes>(pack * kLanes);
                const auto whiten_pack = [&](const auto& direct) {
                    const Lanes values =
                        filter_row<trend>(memories[pack], gains, drive, direct) * gains.scale;
                    out[row].segment<kLanes>(pack * kLanes) = values;
                    norms.segment<kLanes>(pack * kLanes) += values.square();
                };
                if (with_direct && pack == 0) {
                    whiten_pack(factors[row] + responses[row] * response);
                } else {
                    whiten_pack(kNothing);
                }
            }
        });
        unexplained_[block] = norms;
    };
    block == 0 ? whiten_packs(std::true_type{}) : whiten_packs(std::false_type{});
}

EIGEN_ALWAYS_INLINE Block Regression::whitened_products(int block, int column) {
    return products<kBlock>(whitened(block), rows_,
                            whitened(column / kBlock)->data() + column % kBlock);
}

void Regression::start(const Columns& columns, const Design& design, const float* responses,
                       const Filter& filter, std::vector<Block>& scratch) {
    columns_ = &columns, filter_ = &filter, responses_ = responses;
    scratch.resize(std::max(scratch.size(), static_cast<std::size_t>(columns.blocks()) * rows_));
    whitened_ = scratch.data();
    const auto first_in = [&](int block) {
        const auto in_block = [&](int column) { return column / kBlock == block; };
        return std::ranges::find_if(design.columns, in_block) - design.columns.begin();
    };
    for (int i = 0; i < design.size; ++i) {
        const int block = design.columns[i] / kBlock;
        if (first_in(block) == i) whiten_block(block);
    }
    for (int block = 0; block < columns_->blocks(); ++block) {
        if (first_in(block) >= design.size) whiten_block(block);
        // All products are taken now, while the block is in the first-level cache.
        for (int i = 0; i < design.size; ++i) {
            (i == kResponse ? pull_.data() : slopes(i - 1))[block] =
                whitened_products(block, design.columns[i]);
        }
    }
    terms_ = 0;
    for (int lane = kIntercept; lane < design.size; ++lane)
        sweep_in(design.columns[lane], design.prior_means[lane]);
}

int Regression::term_of(int column) const {
    return static_cast<int>(std::ranges::find(column_of_, column) - column_of_.begin());
}

void Regression::subtract(int column, float coefficient) {
    const Candidates& candidates = columns_->candidates;
    const int candidate = column == kIntercept ? -1 : columns_->candidate_of(column);
    if (candidate >= 0 && candidate < candidates.problem.factors) {
        for (int row = 0; row < rows_; ++row)
            direct_[row] -= coefficient * candidates.direct(row)[column];
        return;
    }
    const float* drives = candidate < 0 ? candidates.intercept() : candidates.drives(candidate);
    drive_ -= coefficient * Eigen::VectorXf::Map(drives, rows_);
}

void Regression::whiten_single() {
    using One = Eigen::Array<float, 1, 1>;
    whiten<One>(
        *filter_, [drive = drive_.data()](int row) { return drive[row]; },
        [direct = direct_.data()](int row) { return direct[row]; },
        [out = single_.data()](int row, const One& value) { out[row] = value[0]; });
}

void Regression::find_products(int column, Block* out) {
    drive_.setZero(), direct_.setZero();
    subtract(column, -1);
    whiten_single();
    pull_back(*filter_, single_.data(), drive_.data(), direct_.data());
    for (int block = 0; block < columns_->blocks(); ++block) {
        out[block] = products<1>(columns_->drives(block), rows_, drive_.data());
    }
    Lanes of_factors = Lanes::Zero();
    for (int row = 0; row < rows_; ++row)
        of_factors += columns_->candidates.direct(row) * direct_[row];
    out[0].head<kLanes>() += of_factors;
    out[0][kResponse] = direct_.dot(Eigen::VectorXf::Map(responses_, rows_));
}

void Regression::add(int column, float prior_mean) {
    if (whitened_) {
        for (int block = 0; block < columns_->blocks(); ++block)
            slopes(terms_)[block] = whitened_products(block, column);
    } else {
        find_products(column, slopes(terms_));
    }
    sweep_in(column, prior_mean);
}

void Regression::sweep_in(int column, float prior_mean) {
    const int added = terms_++;
    column_of_[added] = column;
    prior_means_[added] = prior_mean;
    Block* fresh = slopes(added);
    const float prior_precision = element(columns_->precision.data(), column);
    fresh[0][kResponse] += prior_precision * prior_mean;
    std::array<float, kMostTerms> overlap, slope;
    float norm = element(fresh, column), pull = fresh[0][kResponse];
    for (int term = 0; term < added; ++term) {
        overlap[term] = element(fresh, column_of_[term]);
        slope[term] = element(slopes(term), column);
        norm -= overlap[term] * slope[term];
        pull -= overlap[term] * slopes(term)[0][kResponse];
    }
    const float variance = 1 / (std::max(norm, 0.0f) + prior_precision);

    for (int block = 0; block < columns_->blocks(); ++block) {
        Block residual = fresh[block];
        for (int term = 0; term < added; ++term) residual -= slopes(term)[block] * overlap[term];
        const Block on_added = residual * variance;
        for (int term = 0; term < added; ++term) slopes(term)[block] -= on_added * slope[term];
        fresh[block] = on_added;
        unexplained_[block] -= residual * on_added;
        pull_[block] -= on_added * pull;
    }

    for (int i = 0; i < added; ++i) {
        const double scaled = static_cast<double>(slope[i]) * variance;
        for (int j = 0; j < added; ++j) covariance_(j, i) += scaled * slope[j];
        covariance_(i, added) = covariance_(added, i) = -scaled;
    }
    covariance_(added, added) = variance;
}

void Regression::remove(int term) {
    const int last = --terms_;
    const Coefficients with = covariance_.col(term).head(last + 1);
    const float weight = static_cast<float>(1 / with[term]);
    const float pull = slopes(term)[0][kResponse] * weight;
    for (int block = 0; block < columns_->blocks(); ++block) {
        const Block slope = slopes(term)[block];
        unexplained_[block] += slope.square() * weight;
        pull_[block] += slope * pull;
        for (int other = 0; other <= last; ++other) {
            slopes(other)[block] -= slope * (static_cast<float>(with[other]) * weight);
        }
        slopes(term)[block] = slopes(last)[block];
    }
    for (int i = 0; i <= last; ++i) {
        const double scaled = with[i] / with[term];
        for (int j = 0; j <= last; ++j) covariance_(j, i) -= scaled * with[j];
    }
    for (int i = 0; i <= last; ++i) covariance_(term, i) = covariance_(last, i);
    for (int i = 0; i <= last; ++i) covariance_(i, term) = covariance_(i, last);
    column_of_[term] = column_of_[last];
    prior_means_[term] = prior_means_[last];
}

double Regression::draw(Random& random, Coefficients& drawn) const {
    using Square = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, 0, kMostTerms, kMostTerms>;
    const Eigen::LLT<Square> root(covariance_.topLeftCorner(terms_, terms_));
    Coefficients noise(terms_);
    drawn.resize(terms_);
    // The squares at the mode, and what the draw adds to them, less the prior's part in both.
    double squares = unexplained_[0][kResponse];
    for (int term = 0; term < terms_; ++term) {
        noise[term] = random.normal();
        drawn[term] = slopes(term)[0][kResponse];
        for (int j = 0; j <= term; ++j) drawn[term] += root.matrixLLT()(term, j) * noise[j];
        const float precision = element(columns_->precision.data(), column_of_[term]);
        squares += noise[term] * noise[term] -
                   precision * drawn[term] * (drawn[term] - 2 * prior_means_[term]);
    }
    return std::max(squares, 0.0);
}

const Eigen::VectorXf& Regression::residuals(const Coefficients& coefficients) {
    drive_.setZero();
    direct_ = Eigen::VectorXf::Map(responses_, rows_);
    for (int term = 0; term < terms_; ++term)
        subtract(column_of_[term], static_cast<float>(coefficients[term]));
    whiten_single();
    return single_;
}

}  // namespace genetide::network
