#include "parameters.hpp"

#include "genetide/common/slice.hpp"

namespace genetide::cluster {
namespace {

double log_inverse_gamma(double value, double shape, double scale) {
    return shape * std::log(scale / value) - std::lgamma(shape) - std::log(value) - scale / value;
}

/// But for the power of 2 pi, which prior and proposal share.
template <class Vector, class Precision>
double log_normal(const Vector& offset, const Precision& precision) {
    return 0.5 * (precision.log() - precision * offset.square()).sum();
}

template <class Precision>
void add_normal(Eigen::VectorXf& mean, const Precision& precision, Random& random) {
    for (int dim = 0; dim < mean.size(); ++dim) {
        mean[dim] += static_cast<float>(random.normal()) / std::sqrt(precision[dim]);
    }
}

/// The prior's contribution to a sum of squares.
double prior_squares(const Chain& chain) {
    return chain.prior.variance_dof * chain.state.variance_scale;
}

double tied_squares(const Chain& chain, const Eigen::VectorXf& mean) {
    return (chain.mean_precision * mean.array().square()).sum();
}

double sum_of_distances(const Pack& pack) {
    Total total;
    for (int block = 0; block < pack.blocks(); ++block) {
        total += pack.distances[block] * pack.present(block);
    }
    return total.value();
}

/// The log density of the genes at their stored distances, as far as it depends on `variance`.
[[gnu::flatten]] double log_likelihood(const Chain& chain, const Pack& pack, double variance) {
    const Tails tails = chain.tails();
    const auto dims = static_cast<float>(pack.dims());
    Total total;
    if (chain.problem.noise.size() > 0) {
        for (int block = 0; block < pack.blocks(); ++block) {
            const Lanes scale = static_cast<float>(variance) + pack.noise(block);
            total += pack.present(block) * tails.log_density(pack.distances[block], scale, dims);
        }
        return total.value();
    }
    const double scale = variance + chain.prior.floor;
    const auto precision = static_cast<float>(1 / scale);
    for (int block = 0; block < pack.blocks(); ++block) {
        total += pack.present(block) * tails.log_kernel(pack.distances[block] * precision, dims);
    }
    return total.value() - 0.5 * dims * pack.size() * std::log(scale);
}

double draw_variance(const Chain& chain, const Pack& pack, const Cluster& cluster, Random& random) {
    const double dof = chain.prior.variance_dof;
    if (!chain.prior.robust) {
        const double squares =
            prior_squares(chain) + sum_of_distances(pack) + tied_squares(chain, cluster.mean);
        return squares / (2 * random.gamma((dof + (pack.size() + 1.0) * chain.dims()) / 2));
    }
    // Measurement noise can leave the variance far less certain than the count of genes suggests.
    const double widen = chain.problem.noise.size() > 0 && random.below(2) == 0 ? 60 : 8;
    const double width =
        widen / std::sqrt(dof + chain.scale_information() * pack.size() * pack.dims());
    return std::exp(slice_step(std::log(cluster.variance), width, random, [&](double log_variance) {
        const double variance = std::exp(log_variance);
        return log_likelihood(chain, pack, variance) -
               (dof * log_variance + prior_squares(chain) / variance) / 2;
    }));
}

/// Scales a mean and divides its genes' amplitudes by as much, which leaves the fit as it is. Given
/// the amplitudes, the length of the mean could hardly move. The arguments are the sums over genes
/// of an amplitude's prior precision times the powers 0, 1 and 2 of its excess over one.
void rescale_mean(const Chain& chain, Cluster& cluster, int genes, double zeroth, double first,
                  double second, Random& random) {
    const double prior = tied_squares(chain, cluster.mean);
    const double width = 8 / std::sqrt(zeroth + 4);
    cluster.mean *=
        static_cast<float>(std::exp(slice_step(0, width, random, [&](double log_factor) {
            const double factor = std::exp(log_factor), short_by = 1 - factor;
            const double squares = second + short_by * (2 * first + short_by * zeroth);
            return (chain.dims() - genes) * log_factor -
                   (squares / (factor * factor) + prior * factor * factor) / 2;
        })));
}

/// Draws each gene's weight and amplitude, and the mean given those.
[[gnu::flatten]] void draw_mean(const Chain& chain, Pack& pack, const Stretch<float>& stretch,
                                Cluster& cluster, Random& random) {
    const Tails tails = chain.tails();
    const Lanes dims = Lanes::Constant(static_cast<float>(pack.dims()));
    Lanes zeroth = Lanes::Zero(), first = Lanes::Zero(), second = Lanes::Zero();
    for (int block = 0; block < pack.blocks(); ++block) {
        Lanes precision = (static_cast<float>(cluster.variance) + pack.noise(block)).inverse();
        Lanes excess = Lanes::Zero();
        if (chain.prior.robust) {
            precision *= tails.draw_weight(pack.distances[block] * precision, dims, random);
            excess = stretch.draw_excess(pack.along[block], precision, draw_normals(random));
        }
        precision *= pack.present(block);
        pack.weights[block] = precision * (1 + excess);
        zeroth += precision;
        first += precision * excess;
        second += precision * excess.square();
    }
    // Overrelaxation (Adler 1981): landing on the far side of the conditional mean nearly doubles
    // the pace at which overlapping clusters and their labels drift.
    constexpr float kRebound = -0.8f;
    Eigen::VectorXf sum;
    const float weight = pack.weighted_sum(sum) + (first + second).sum();
    const auto precision = weight + chain.mean_tie(cluster.variance) * chain.mean_precision;
    cluster.mean = kRebound * cluster.mean.array() + (1 - kRebound) * sum.array() / precision;
    add_normal(cluster.mean, precision / (1 - kRebound * kRebound), random);
    if (const double amplitude = chain.amplitude(); amplitude > 0) {
        rescale_mean(chain, cluster, pack.size(), zeroth.sum() / amplitude, first.sum() / amplitude,
                     second.sum() / amplitude, random);
    }
}

}  // namespace

double log_prior(const Chain& chain, const Cluster& cluster) {
    return log_normal(cluster.mean.array(),
                      chain.mean_tie(cluster.variance) * chain.mean_precision) +
           log_inverse_gamma(cluster.variance, chain.prior.variance_dof / 2,
                             prior_squares(chain) / 2);
}

double log_prior_of_one_more(const Chain& chain, int clusters, double weight_factor) {
    const double each = chain.prior.concentration;
    return std::log(chain.prior.expected_clusters) + std::lgamma((clusters + 1) * each) -
           std::lgamma(clusters * each) - std::lgamma(each) + (each - 1) * std::log(weight_factor);
}

double log_joint(const Chain& chain, Pack& pack, const Cluster& cluster) {
    const double volume = pack.measure(cluster.mean, chain.amplitude()).volume;
    return log_likelihood(chain, pack, cluster.variance) - 0.5 * pack.size() * std::log(volume) +
           log_prior(chain, cluster);
}

Cluster draw_from_prior(const Chain& chain, Random& random) {
    Cluster cluster{Eigen::VectorXf::Zero(chain.dims()), 0, 0, {}};
    const double gamma = std::max(random.gamma(chain.prior.variance_dof / 2), 1e-15);
    cluster.variance = prior_squares(chain) / (2 * gamma);
    add_normal(cluster.mean, chain.mean_tie(cluster.variance) * chain.mean_precision, random);
    return cluster;
}

void draw_clusters(Chain& chain) {
    chain.team.for_each(chain.size(), [&](std::int64_t index, int thread) {
        Random random = chain.random(Stream::clusters, index);
        Cluster& cluster = chain.clusters[index];
        if (cluster.genes.empty()) {
            cluster = draw_from_prior(chain, random);
            return;
        }
        Pack& pack = chain.scratch[thread];
        pack.gather(chain.points, chain.noise, cluster.genes);
        const auto stretch = pack.measure(cluster.mean, chain.amplitude());
        cluster.variance = draw_variance(chain, pack, cluster, random);
        draw_mean(chain, pack, stretch, cluster, random);
    });
}

Proposal::Proposal(const Chain& chain, Pack& pack)
    : chain_(chain), variance_(chain.state.variance_scale), information_(pack.size()) {
    for (int block = 0; block < pack.blocks(); ++block) {
        pack.weights[block] =
            pack.present(block) / (static_cast<float>(variance_) + pack.noise(block));
    }
    fit_mean(pack);
    pack.measure(mean_, chain.amplitude());
    const double squares = prior_squares(chain) + sum_of_distances(pack);
    const double dof = chain.prior.variance_dof + static_cast<double>(pack.size()) * pack.dims();
    if (!chain.prior.robust) {
        shape_ = dof / 2;
        variance_ = (squares + tied_squares(chain, mean_)) / dof;
        return;
    }

    const Tails tails = chain.tails();
    const auto dims = static_cast<float>(pack.dims());
    variance_ = pack.size() > 1 ? squares / (dof - dims) : variance_;
    for (int round = 0; round < 2; ++round) {
        if (round > 0) pack.measure(mean_, chain.amplitude());
        fit_variance(pack);
        for (int block = 0; block < pack.blocks(); ++block) {
            const Lanes precision = (static_cast<float>(variance_) + pack.noise(block)).inverse();
            pack.weights[block] = pack.present(block) * precision *
                                  tails.expected_weight(pack.distances[block] * precision, dims);
        }
        fit_mean(pack);
    }
    information_ *= (tails.dof + dims) / (tails.dof + dims + 2);
}

void Proposal::fit_mean(Pack& pack) {
    const float weight = pack.weighted_sum(mean_);
    mean_.array() /= weight + chain_.mean_tie(variance_) * chain_.mean_precision;
}

// Fisher scoring in the log variance, less the degrees of freedom that the mean takes.
[[gnu::flatten]] void Proposal::fit_variance(const Pack& pack) {
    const Tails tails = chain_.tails();
    const auto dims = static_cast<float>(pack.dims());
    const double prior_dof = chain_.prior.variance_dof;
    for (int round = 0; round < 5; ++round) {
        const auto variance = static_cast<float>(variance_);
        Lanes shares = Lanes::Zero(), squared_shares = Lanes::Zero(), squares = Lanes::Zero();
        for (int block = 0; block < pack.blocks(); ++block) {
            const Lanes precision = (variance + pack.noise(block)).inverse();
            const Lanes distance = pack.distances[block] * precision;
            const Lanes share = variance * precision * pack.present(block);
            shares += share;
            squared_shares += share.square();
            squares += share * distance * tails.expected_weight(distance, dims);
        }
        const float share = shares.sum();
        const float weight = share / variance;
        const double taken = (weight / (weight + chain_.mean_precision)).sum();
        const double left = dims - taken / pack.size();
        const double observed = squares.sum() + prior_squares(chain_) / variance_;
        const double expected = left * share + prior_dof;
        shape_ = (left * chain_.scale_information() * squared_shares.sum() + prior_dof) / 2;
        noise_ = std::max(0.0, pack.size() / weight - variance_);
        const double step = std::log(observed / expected) * expected / (2 * shape_);
        variance_ *= std::exp(std::clamp(step, -1.5, 1.5));
        if (step * step * shape_ < 1) break;
    }
}

float Proposal::widening(double variance) const {
    const double length = mean_.squaredNorm();
    if (chain_.amplitude() * length == 0) return 0;
    const double data = information_ / (variance + noise_);
    const double prior = tied_squares(chain_, mean_) / length;
    const double volume = Stretch<double>(chain_.amplitude(), length).volume;
    return static_cast<float>(std::sqrt((data + prior) / (data / volume + prior)) - 1);
}

void Proposal::draw(Cluster& cluster, Random& random) const {
    cluster.variance = shape_ * variance_ / random.gamma(shape_);
    cluster.mean.setZero(mean_.size());
    add_normal(cluster.mean, mean_precision(cluster.variance), random);
    const float more = widening(cluster.variance);
    const float along = more > 0 ? more * cluster.mean.dot(mean_) / mean_.squaredNorm() : 0;
    cluster.mean += (1 + along) * mean_;
}

double Proposal::log_density(const Cluster& cluster) const {
    const auto offset = cluster.mean - mean_;
    const float more = widening(cluster.variance);
    const float along = more > 0 ? more / (1 + more) * offset.dot(mean_) / mean_.squaredNorm() : 0;
    return log_inverse_gamma(cluster.variance, shape_, shape_ * variance_) - std::log1p(more) +
           log_normal((offset - along * mean_).array(), mean_precision(cluster.variance));
}

}  // namespace genetide::cluster
