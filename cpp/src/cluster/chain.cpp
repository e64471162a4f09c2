#include "chain.hpp"

#include <numeric>

#include "algebra.hpp"

namespace genetide::cluster {

Gaps::Gaps(const Eigen::MatrixXf& values) : first{0} {
    for (const auto& gene : values.colwise()) {
        for (int point = 0; point < gene.size(); ++point) {
            if (std::isnan(gene[point])) points.push_back(point);
        }
        const std::size_t lacking = points.size() - first.back();
        if (lacking >= genes_lacking.size()) genes_lacking.resize(lacking + 1);
        ++genes_lacking[lacking];
        first.push_back(static_cast<std::int64_t>(points.size()));
    }
}

Chain::Chain(const Problem& given, const Gaps& holes, State& start, Team& threads)
    : problem(given),
      prior(given.prior),
      gaps(holes),
      state(start),
      team(threads),
      points(Eigen::MatrixXf::Zero(dims(), genes() + kLanes)),
      log_densities(blocks_for(genes())),
      scratch(threads.threads()) {
    load();
    list_members();
}

void Chain::load() {
    const Whitening whitening(state.within_precision);
    whiten = whitening.forward.cast<float>();
    unwhiten = whitening.back;
    loading = product(whitening.forward, problem.basis).cast<float>();
    log_jacobian = whitening.log_determinant;
    mean_precision = (state.mean_strength * whitening.variances).cast<float>();

    constexpr int kBatch = 512;
    team.for_each((genes() + kBatch - 1) / kBatch, [&](std::int64_t batch, int) {
        const int begin = static_cast<int>(batch) * kBatch;
        const int count = std::min(kBatch, genes() - begin);
        Eigen::MatrixXf values = problem.values.middleCols(begin, count);
        for (int gene = begin; gene < begin + count; ++gene) {
            for (auto gap = gaps.first[gene]; gap < gaps.first[gene + 1]; ++gap) {
                values(gaps.points[gap], gene - begin) = state.filled[gap];
            }
        }
        multiply(loading, values, points.middleCols(begin, count));
    });
    noise.setConstant(genes(), static_cast<float>(prior.floor));
    if (problem.noise.size() > 0) noise += static_cast<float>(state.noise_weight) * problem.noise;
    std::vector<int> everyone(genes());
    std::iota(everyone.begin(), everyone.end(), 0);
    all.gather(points, noise, everyone);

    const Eigen::MatrixXd means = product(whitening.forward, state.means);
    clusters.resize(means.cols());
    for (int index = 0; index < size(); ++index) {
        clusters[index].mean = means.col(index).cast<float>();
        clusters[index].variance = state.variances[index];
    }
}

void Chain::store() {
    state.means = means_in_basis();
    state.variances.resize(size());
    for (int index = 0; index < size(); ++index) {
        state.variances[index] = clusters[index].variance;
    }
}

void Chain::list_members() {
    // Growing each list as its genes turn up is slower than counting first.
    const std::span<const int> labels(state.labels.data(), genes());
    std::vector<int> counts(size());
    places_.resize(labels.size());
    const std::span places = places_;
    for (std::size_t gene = 0; gene < labels.size(); ++gene) places[gene] = counts[labels[gene]]++;
    std::vector<int*> lists(size());
    for (int index = 0; index < size(); ++index) {
        clusters[index].genes.resize(counts[index]);
        lists[index] = clusters[index].genes.data();
    }
    for (int gene = 0; gene < std::ssize(labels); ++gene) lists[labels[gene]][places[gene]] = gene;
}

void Chain::label_members() {
    for (int index = 0; index < size(); ++index) {
        for (const int gene : clusters[index].genes) state.labels[gene] = index;
    }
}

Eigen::MatrixXd Chain::means_in_basis() const {
    Eigen::MatrixXd means(dims(), size());
    for (int index = 0; index < size(); ++index) {
        means.col(index) = clusters[index].mean.cast<double>();
    }
    return product(unwhiten, means);
}

}  // namespace genetide::cluster
