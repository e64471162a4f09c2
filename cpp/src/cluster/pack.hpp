// Genes laid side by side, so that one instruction works on many of them.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "genetide/common/transpose.hpp"
#include "stretch.hpp"

namespace genetide::cluster {

/// Genes less a mean: the squared length of that, and its product with the mean.
struct Offset {
    Lanes distance, along;
};

/// A set of genes in blocks of `kLanes`. Spare lanes repeat a gene, with a `present` of zero.
class Pack {
public:
    /// Takes the columns `genes` of `points`, and their entries of `noise`. It reads up to
    /// `kLanes` values past a column, so `points` must end in that many spare columns.
    void gather(const Eigen::MatrixXf& points, const Eigen::VectorXf& noise,
                std::span<const int> genes);

    int size() const { return size_; }
    int dims() const { return dims_; }
    int blocks() const { return blocks_for(size_); }

    Lanes* block(int index) { return &data_[static_cast<std::size_t>(index) * (dims_ + 2)]; }
    const Lanes* block(int index) const {
        return &data_[static_cast<std::size_t>(index) * (dims_ + 2)];
    }
    const Lanes& noise(int index) const { return block(index)[dims_]; }
    const Lanes& present(int index) const { return block(index)[dims_ + 1]; }

    EIGEN_ALWAYS_INLINE Offset offset(int index, const Eigen::VectorXf& mean) const {
        const Lanes* rows = block(index);
        Offset sums{Lanes::Zero(), Lanes::Zero()};
        for (int dim = 0; dim < dims_; ++dim) {
            const Lanes residual = rows[dim] - mean[dim];
            sums.distance += residual.square();
            sums.along += residual * mean[dim];
        }
        return sums;
    }

    /// Fills `along` and `distances`, shortened by the cluster's stretch, which it returns.
    Stretch<float> measure(const Eigen::VectorXf& mean, float amplitude);

    /// Sets `sum` to the sum of the genes times `weights`, and returns the sum of `weights`.
    float weighted_sum(Eigen::VectorXf& sum) const;

    // Scratch space, one entry a block.
    std::vector<Lanes> distances, along, weights;

private:
    int size_ = 0;
    int dims_ = 0;
    std::vector<Lanes> data_;
};

}  // namespace genetide::cluster
