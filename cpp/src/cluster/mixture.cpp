#include "mixture.hpp"

namespace genetide::cluster {

Mixture::Mixture(const Chain& chain, std::span<const Cluster> clusters)
    : means(Eigen::MatrixXf::Zero(blocks_for(static_cast<int>(clusters.size())) * kLanes,
                                  chain.dims())) {
    components.reserve(clusters.size());
    for (const Cluster& cluster : clusters) {
        means.row(size()) = cluster.mean;
        const float length = cluster.mean.squaredNorm();
        const Stretch stretch(chain.amplitude(), length);
        const auto scale = static_cast<float>(cluster.variance + chain.prior.floor);
        const auto log_weight = static_cast<float>(std::log(cluster.weight));
        const float half_log_scale = 0.5f * std::log(scale);
        components.push_back({length, stretch, log_weight,
                              log_weight - 0.5f * std::log(stretch.volume),
                              static_cast<float>(cluster.variance), 1 / scale, half_log_scale,
                              log_weight - static_cast<float>(chain.dims()) * half_log_scale -
                                  0.5f * length / scale});
    }
}

Scorer::Scorer(const Chain& chain, const Mixture& mixture)
    : products(mixture.size()),
      scores(mixture.size()),
      chain_(chain),
      mixture_(mixture),
      tails_(chain.tails()),
      noisy_(chain.problem.noise.size() > 0) {}

template <class Take>
void Scorer::multiply(int block, Take take) {
    const Lanes* rows = chain_.all.block(block);
    const int dims = chain_.dims();
    Lanes squares = Lanes::Zero();
    for (int dim = 0; dim < dims; ++dim) squares += rows[dim].square();
    norms = squares;
    const Eigen::Index stride = mixture_.means.rows();
    const float* const first_mean = mixture_.means.data();
    for (int first = 0, size = mixture_.size(); first < size; first += Mixture::kTogether) {
        std::array<Lanes, Mixture::kTogether> sums;
        for (Lanes& sum : sums) sum.setZero();
        const float* means = first_mean + first;
        for (int dim = 0; dim < dims; ++dim, means += stride) {
            for (int k = 0; k < Mixture::kTogether; ++k) sums[k] += rows[dim] * means[k];
        }
#pragma GCC unroll 4
        for (int k = 0; k < Mixture::kTogether; ++k) {
            if (first + k < size) take(first + k, sums[k], squares);
        }
    }
}

[[gnu::flatten]] void Scorer::measure(int block) {
    multiply(block, [to = products.data()](int k, const Lanes& product, const Lanes&) {
        to[k] = product;
    });
}

// Many short loops beat one long one: the processor overlaps more clusters in each.
template <class Dims>
void Scorer::score_distances(int block, const Dims& given_dims, float Mixture::Component::* extra) {
    const Dims dims = given_dims;  // local copies stay in registers while scores are written
    const Tails tails = tails_;
    const std::span components = mixture_.components;
    const std::span results = scores;
    if (noisy_) {
        const Lanes noise = chain_.all.noise(block);
        for (std::size_t k = 0; k < results.size(); ++k)
            results[k] /= components[k].variance + noise;
        tails.to_log_kernels(results, dims);
        for (std::size_t k = 0; k < results.size(); ++k) {
            results[k] +=
                components[k].*extra - 0.5f * dims * quick_log(components[k].variance + noise);
        }
        return;
    }
    for (std::size_t k = 0; k < results.size(); ++k) results[k] *= components[k].precision;
    tails.to_log_kernels(results, dims);
    for (std::size_t k = 0; k < results.size(); ++k) {
        results[k] += components[k].*extra - dims * components[k].half_log_scale;
    }
}

[[gnu::flatten]] void Scorer::score(int block) {
    const auto dims = static_cast<float>(chain_.dims());
    const Mixture::Component* components = mixture_.components.data();
    Lanes* results = scores.data();
    if (!tails_.heavy && !noisy_) {
        return multiply(block, [=](int k, const Lanes& product, const Lanes& own) {
            results[k] = (product - 0.5f * own) * components[k].precision + components[k].at_origin;
        });
    }
    multiply(block, [=](int k, const Lanes& product, const Lanes& own) {
        const Lanes along = product - components[k].length;
        results[k] = components[k].stretch.shorten(own - product - along, along);
    });
    score_distances(block, dims, &Mixture::Component::log_height);
}

[[gnu::flatten]] void Scorer::score(int block, const Lanes& dims, std::span<const Lanes> lengths) {
    const float amplitude = chain_.amplitude();
    const std::span results = scores;
    const Lanes own = norms;
    for (std::size_t k = 0; k < results.size(); ++k) {
        const Lanes along = products[k] - lengths[k];
        results[k] = Stretch(amplitude, lengths[k]).shorten(own - products[k] - along, along);
    }
    score_distances(block, dims, &Mixture::Component::log_weight);
    if (amplitude == 0) return;
    for (std::size_t k = 0; k < results.size(); ++k) {
        results[k] -= 0.5f * quick_log(Stretch(amplitude, lengths[k]).volume);
    }
}

}  // namespace genetide::cluster
