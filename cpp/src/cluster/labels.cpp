// The Gibbs draw of every gene's cluster, sixteen genes at a time.
#include <numeric>
#include <optional>

#include "gaps.hpp"

namespace genetide::cluster {
namespace {

constexpr int kBlocksInTask = 32;  // each task has a random stream, so this is part of the result

/// Draws `labels` from `scores`, which it uses up. Returns the log of the sum of their
/// exponentials.
[[gnu::flatten, gnu::noinline]] Lanes choose(std::span<Lanes> scores, Random& random,
                                             std::array<int, kLanes>& labels) {
    Lanes level = draw_uniforms(random);
    Lanes top = scores[0];
    for (const Lanes& entry : scores) top = top.max(entry);
    Lanes total = Lanes::Zero();
    for (Lanes& entry : scores) {
        total += quick_exp(entry - top);
        entry = total;
    }
    level *= total;
    std::array<int, kLanes> passed{};
    for (const Lanes& entry : scores.first(scores.size() - 1)) {
#pragma omp simd
        for (int lane = 0; lane < kLanes; ++lane)
            passed[lane] += entry.data()[lane] < level.data()[lane];
    }
    labels = passed;
    return top + quick_log(total);
}

/// Draws the labels of one task's blocks. With a `geometry`, missing values are summed out and
/// redrawn. Returns the log-likelihood but for constants.
double draw_task(Chain& chain, const Mixture& mixture, int task, const GapGeometry* geometry,
                 Eigen::MatrixX2d* gap_moments) {
    Random random = chain.random(Stream::labels, task);
    Scorer scorer(chain, mixture);
    std::optional<GappedBlock> gapped;
    if (geometry) gapped.emplace(chain, mixture, *geometry, scorer);
    std::array<int, kLanes> labels;
    Total likelihood;
    const int end = std::min(chain.all.blocks(), (task + 1) * kBlocksInTask);
    for (int block = task * kBlocksInTask; block < end; ++block) {
        const int first = block * kLanes;
        const int used = std::min(kLanes, chain.genes() - first);
        const bool has_gaps = gapped && chain.gaps.first[first] < chain.gaps.first[first + used];
        has_gaps ? gapped->score(block) : scorer.score(block);
        Lanes& density = chain.log_densities[block];
        density = choose(scorer.scores, random, labels);
        if (chain.problem.moves.labels) {
            std::copy_n(labels.begin(), used, &chain.state.labels[first]);
        }
        if (has_gaps) {
            density += gapped->log_volume();
            gapped->redraw(random, *gap_moments);
        }
        likelihood += density * chain.all.present(block);
    }
    return likelihood.value();
}

double draw_all(Chain& chain, Eigen::MatrixX2d* gap_moments) {
    const Mixture mixture(chain, chain.clusters);
    std::optional<GapGeometry> geometry;
    if (gap_moments && !chain.gaps.points.empty()) geometry.emplace(chain, mixture);
    std::vector<double> parts((chain.all.blocks() + kBlocksInTask - 1) / kBlocksInTask);
    chain.team.for_each(std::ssize(parts), [&](std::int64_t task, int) {
        parts[task] = draw_task(chain, mixture, static_cast<int>(task),
                                geometry ? &*geometry : nullptr, gap_moments);
    });
    return std::accumulate(parts.begin(), parts.end(), 0.0);
}

double log_constants(const Chain& chain) {
    double total = chain.genes() * chain.log_jacobian;
    for (int lacking = 0; lacking < std::ssize(chain.gaps.genes_lacking); ++lacking) {
        total +=
            chain.gaps.genes_lacking[lacking] * chain.tails().log_constant(chain.dims() - lacking);
    }
    return total;
}

}  // namespace

void draw_weights(Chain& chain) {
    Random random = chain.random(Stream::weights);
    double total = 0;
    for (Cluster& cluster : chain.clusters) {
        const double shape = chain.prior.concentration + static_cast<double>(cluster.genes.size());
        total += cluster.weight = std::max(random.gamma(shape), 1e-25);
    }
    for (Cluster& cluster : chain.clusters) cluster.weight /= total;
}

double draw_labels(Chain& chain) { return draw_all(chain, nullptr); }

double draw_labels_and_gaps(Chain& chain, Eigen::MatrixX2d& gap_moments) {
    return draw_all(chain, &gap_moments) + log_constants(chain);
}

}  // namespace genetide::cluster
