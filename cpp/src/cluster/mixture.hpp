// The inner kernel: the density of sixteen genes under each of a set of clusters.
#pragma once

#include <span>

#include "chain.hpp"

namespace genetide::cluster {

/// Clusters as the kernel reads them.
struct Mixture {
    static constexpr int kTogether = 4;  ///< clusters measured on one reading of a block

    Mixture(const Chain& chain, std::span<const Cluster> clusters);

    struct Component {
        float length;  ///< of the mean, squared
        Stretch<float> stretch;
        float log_weight;
        float log_height;  ///< the weight over the root of the stretch's volume
        float variance;
        float precision, half_log_scale;  ///< for genes with no noise of their own
        float at_origin;  ///< the score of such a gene with all values zero, under normal tails
    };

    int size() const { return static_cast<int>(components.size()); }

    Eigen::MatrixXf means;  ///< clusters (padded to whole blocks) x dims
    std::vector<Component> components;
};

/// A block of genes against every cluster of a mixture.
class Scorer {
public:
    Scorer(const Chain& chain, const Mixture& mixture);

    /// Sets `scores` to the log of weight times density, but for a constant.
    void score(int block);

    /// Sets `norms` and `products`.
    void measure(int block);

    /// Sets `scores` from those, for genes seen in `dims` dimensions, in which the means have
    /// `lengths`.
    void score(int block, const Lanes& dims, std::span<const Lanes> lengths);

    Lanes norms;                  ///< of the genes, squared
    std::vector<Lanes> products;  ///< of the genes with each mean
    std::vector<Lanes> scores;

private:
    /// Sets `norms`, and calls `take(cluster, products, norms)` while they are in registers.
    template <class Take>
    void multiply(int block, Take take);

    /// Turns squared distances in `scores` into log densities, plus each component's `extra`.
    template <class Dims>
    void score_distances(int block, const Dims& dims, float Mixture::Component::* extra);

    const Chain& chain_;
    const Mixture& mixture_;
    const Tails tails_;
    const bool noisy_;
};

}  // namespace genetide::cluster
