#include "gaps.hpp"

#include "algebra.hpp"

namespace genetide::cluster {

GapGeometry::GapGeometry(const Chain& chain, const Mixture& mixture)
    : directions(Eigen::MatrixXf::Zero(chain.dims(), chain.loading.cols() + 1 + kLanes)),
      shadows(mixture.means.rows(), directions.cols()) {
    directions.leftCols(chain.loading.cols()) = chain.loading;
    gram = product(directions.cast<double>().transpose(), directions.cast<double>());
    multiply(mixture.means, directions, shadows);
}

GappedBlock::GappedBlock(Chain& chain, const Mixture& mixture, const GapGeometry& geometry,
                         Scorer& scorer)
    : chain_(chain),
      mixture_(mixture),
      geometry_(geometry),
      scorer_(scorer),
      lengths_(mixture.size()) {}

void GappedBlock::score(int block) {
    block_ = block;
    used_ = std::min(kLanes, chain_.genes() - block * kLanes);
    scorer_.measure(block);
    list_gaps();
    factorise();
    project();
    scorer_.score(block, dims_, lengths_);
}

void GappedBlock::list_gaps() {
    std::array<int, kLanes> idle;
    idle.fill(static_cast<int>(chain_.loading.cols()));
    points_.clear();
    dims_.setConstant(static_cast<float>(chain_.dims()));
    for (int lane = 0; lane < used_; ++lane) {
        const auto gaps = chain_.gaps.of(block_ * kLanes + lane);
        if (gaps.size() > points_.size()) points_.resize(gaps.size(), idle);
        for (std::size_t gap = 0; gap < gaps.size(); ++gap) points_[gap][lane] = gaps[gap];
        dims_[lane] -= static_cast<float>(gaps.size());
    }
    if (std::ssize(genes_along_) >= count()) return;
    exact_factor_.resize(entry(count(), 0));
    factor_.resize(entry(count(), 0));
    directions_.resize(count() * chain_.dims() + kLanes);
    means_along_.resize(count() * geometry_.shadows.rows());
    for (auto* each : {&genes_along_, &shifts_, &jitters_}) each->resize(count());
}

[[gnu::flatten]] void GappedBlock::factorise() {
    log_volume_.setZero();
    for (int row = 0; row < count(); ++row) {
        for (int column = 0; column <= row; ++column) {
            Wide rest;
            for (int lane = 0; lane < kLanes; ++lane) {
                rest[lane] = geometry_.gram(points_[row][lane], points_[column][lane]);
            }
            for (int k = 0; k < column; ++k) {
                rest -= exact_factor_[entry(row, k)] * exact_factor_[entry(column, k)];
            }
            Wide& result = exact_factor_[entry(row, column)];
            if (column < row) {
                result = rest * exact_factor_[entry(column, column)];
            } else {
                for (double& pivot : rest) pivot = pivot > 0 ? pivot : 1;  // zero if idle
                result = rest.sqrt().inverse();
            }
            factor_[entry(row, column)] = result.cast<float>();
        }
        log_volume_ += quick_log(factor_[entry(row, row)]);
    }
}

void GappedBlock::look_up(const Eigen::MatrixXf& table, int gap, Lanes* rows) const {
    std::array<const float*, kLanes> columns;
    for (int lane = 0; lane < kLanes; ++lane) columns[lane] = table.col(points_[gap][lane]).data();
    transpose(columns, static_cast<int>(table.rows()), rows);
}

[[gnu::flatten]] void GappedBlock::project() {
    const Lanes* genes = chain_.all.block(block_);
    const int clusters = mixture_.size();
    for (int k = 0; k < clusters; ++k) lengths_[k].setConstant(mixture_.components[k].length);
    for (int gap = 0; gap < count(); ++gap) {
        const Lanes* factors = &factor_[entry(gap, 0)];
        look_up(geometry_.directions, gap, direction(gap));
        Lanes own = Lanes::Zero();
        for (int dim = 0; dim < chain_.dims(); ++dim) own += direction(gap)[dim] * genes[dim];
        for (int other = 0; other < gap; ++other) own -= factors[other] * genes_along_[other];
        genes_along_[gap] = own *= factors[gap];
        scorer_.norms -= own.square();

        Lanes* means = means_along(gap);
        look_up(geometry_.shadows, gap, means);
        for (int other = 0; other < gap; ++other) {
            const Lanes factor = factors[other];
            const Lanes* earlier = means_along(other);
            for (int k = 0; k < clusters; ++k) means[k] -= factor * earlier[k];
        }
        for (int k = 0; k < clusters; ++k) {
            const Lanes mean = means[k] * factors[gap];
            means[k] = mean;
            scorer_.products[k] -= own * mean;
            lengths_[k] = (lengths_[k] - mean.square()).max(0.0f);
        }
    }
}

[[gnu::flatten]] void GappedBlock::redraw(Random& random, Eigen::MatrixX2d& moments) {
    std::array<int, kLanes> labels{};
    std::copy_n(&chain_.state.labels[block_ * kLanes], used_, labels.begin());
    const auto chosen = [&](const Lanes* by_cluster) {
        Lanes values;
        for (int lane = 0; lane < kLanes; ++lane) values[lane] = by_cluster[labels[lane]][lane];
        return values;
    };
    Lanes scale = chain_.all.noise(block_);
    for (int lane = 0; lane < kLanes; ++lane) {
        scale[lane] += mixture_.components[labels[lane]].variance;
    }
    const Lanes product = chosen(scorer_.products.data()), length = chosen(lengths_.data());
    const Lanes along = product - length;
    const Stretch stretch(chain_.amplitude(), length);
    const Lanes distance = stretch.shorten(scorer_.norms - product - along, along);
    const Lanes spread =
        (scale / chain_.tails().draw_weight(distance / scale, dims_, random)).sqrt();
    const Lanes amplitude = 1 + stretch.give * along;
    const Lanes amplitude_jitter = stretch.give.sqrt() * draw_normals(random);

    for (int gap = count() - 1; gap >= 0; --gap) {
        const Lanes mean = chosen(means_along(gap));
        Lanes shift = amplitude * mean - genes_along_[gap];
        Lanes jitter = spread * (amplitude_jitter * mean + draw_normals(random));
        for (int later = gap + 1; later < count(); ++later) {
            shift -= factor_[entry(later, gap)] * shifts_[later];
            jitter -= factor_[entry(later, gap)] * jitters_[later];
        }
        shifts_[gap] = shift * factor_[entry(gap, gap)];
        jitters_[gap] = jitter * factor_[entry(gap, gap)];
    }
    move_genes(moments);
}

void GappedBlock::move_genes(Eigen::MatrixX2d& moments) {
    Lanes* genes = chain_.all.block(block_);
    const int dims = chain_.dims();
    for (int gap = 0; gap < count(); ++gap) {
        const Lanes step = shifts_[gap] + jitters_[gap];
        for (int dim = 0; dim < dims; ++dim) genes[dim] += step * direction(gap)[dim];
    }
    for (int lane = 0; lane < used_; ++lane) {
        const int gene = block_ * kLanes + lane;
        float* point = chain_.points.col(gene).data();
        for (int dim = 0; dim < dims; ++dim) point[dim] = genes[dim][lane];
        const auto first = chain_.gaps.first[gene];
        for (auto place = first; place < chain_.gaps.first[gene + 1]; ++place) {
            const double expected = chain_.state.filled[place] + shifts_[place - first][lane];
            const double jitter = jitters_[place - first][lane];
            moments(place, 0) += expected;
            moments(place, 1) += expected * expected + jitter * jitter;
            chain_.state.filled[place] = static_cast<float>(expected + jitter);
        }
    }
}

}  // namespace genetide::cluster
