#include "pack.hpp"

namespace genetide::cluster {

[[gnu::flatten]] void Pack::gather(const Eigen::MatrixXf& points, const Eigen::VectorXf& noise,
                                   std::span<const int> genes) {
    size_ = static_cast<int>(genes.size());
    dims_ = static_cast<int>(points.rows());
    const std::size_t needed = static_cast<std::size_t>(blocks()) * (dims_ + 2) + kLanes;
    if (data_.size() < needed) {
        data_.resize(needed);
        distances.resize(blocks());
        along.resize(blocks());
        weights.resize(blocks());
    }
    const int dims = dims_, whole = size_ / kLanes;
    const float* const first_point = points.data();
    const float* const noises = noise.data();
    const auto fill = [&](Lanes* rows, const int* members) {
        std::array<const float*, kLanes> columns;
        for (int lane = 0; lane < kLanes; ++lane) {
            columns[lane] = first_point + static_cast<std::ptrdiff_t>(members[lane]) * dims;
        }
        transpose(columns, dims, rows);
        for (int lane = 0; lane < kLanes; ++lane) rows[dims].data()[lane] = noises[members[lane]];
        rows[dims + 1].setOnes();
    };
    for (int index = 0; index < whole; ++index) fill(block(index), &genes[index * kLanes]);
    if (const int used = size_ % kLanes) {
        std::array<int, kLanes> members;
        members.fill(genes.back());
        std::ranges::copy(genes.last(used), members.begin());
        fill(block(whole), members.data());
        for (int lane = used; lane < kLanes; ++lane) block(whole)[dims + 1][lane] = 0;
    }
}

[[gnu::flatten]] Stretch<float> Pack::measure(const Eigen::VectorXf& mean, float amplitude) {
    const Stretch stretch(amplitude, mean.squaredNorm());
    for (int index = 0; index < blocks(); ++index) {
        const Offset found = offset(index, mean);
        distances[index] = stretch.shorten(found.distance, found.along);
        along[index] = found.along;
    }
    return stretch;
}

[[gnu::flatten]] float Pack::weighted_sum(Eigen::VectorXf& sum) const {
    sum.resize(dims_);
    const int count = blocks();
    for (int dim = 0; dim < dims_; ++dim) {
        Lanes partial = Lanes::Zero();
        for (int index = 0; index < count; ++index) partial += weights[index] * block(index)[dim];
        sum[dim] = partial.sum();
    }
    Lanes total = Lanes::Zero();
    for (int index = 0; index < count; ++index) total += weights[index];
    return total.sum();
}

}  // namespace genetide::cluster
