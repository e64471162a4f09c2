// A chain at work. It lives in coordinates where C is the identity and the prior covariance of the
// means is diagonal, so that every kernel is spherical.
#pragma once

#include <span>

#include "genetide/cluster/sampler.hpp"
#include "genetide/common/random.hpp"
#include "pack.hpp"
#include "tails.hpp"

namespace genetide::cluster {

struct Cluster {
    Eigen::VectorXf mean;
    double variance = 1;
    double weight = 0;  ///< only from `draw_weights` until the labels are drawn
    std::vector<int> genes;
};

/// Where the missing values are: gene i lacks `points[first[i]]` up to `points[first[i + 1]]`.
struct Gaps {
    explicit Gaps(const Eigen::MatrixXf& values);
    std::span<const int> of(int gene) const {
        return {points.data() + first[gene], points.data() + first[gene + 1]};
    }

    std::vector<std::int64_t> first;
    std::vector<int> points;
    std::vector<int> genes_lacking;  ///< how many genes have each number of gaps
};

enum class Stream : std::uint64_t {
    start,
    weights,
    labels,
    jumps,
    clusters,
    shared,
    revisits,
    absorb
};

struct Chain {
    Chain(const Problem& given, const Gaps& holes, State& start, Team& threads);

    int genes() const { return static_cast<int>(problem.values.cols()); }
    int dims() const { return static_cast<int>(problem.basis.rows()); }
    int size() const { return static_cast<int>(clusters.size()); }
    Tails tails() const { return {prior.robust, static_cast<float>(state.tail_dof)}; }
    float amplitude() const { return static_cast<float>(state.amplitude); }
    Random random(Stream stream, std::int64_t block = 0) const {
        return {problem.seed, static_cast<std::uint64_t>(state.chain),
                static_cast<std::uint64_t>(state.sweep), static_cast<std::uint64_t>(stream),
                static_cast<std::uint64_t>(block)};
    }

    /// The prior precision of a cluster's mean is `mean_precision` times this.
    float mean_tie(double variance) const {
        return prior.robust ? 1.0f : static_cast<float>(1 / variance);
    }

    /// The share of a normal gene's information about its scale that a heavy-tailed one carries.
    double scale_information() const {
        return prior.robust ? state.tail_dof / (state.tail_dof + dims() + 2) : 1;
    }

    /// Sets up the working coordinates, and the genes and the clusters' parameters in them.
    void load();
    /// Writes the clusters back to `state`.
    void store();
    /// Lists each cluster's genes from `state.labels`.
    void list_members();
    /// The reverse.
    void label_members();
    Eigen::MatrixXd means_in_basis() const;

    const Problem& problem;
    const Prior& prior;
    const Gaps& gaps;
    State& state;
    Team& team;

    std::vector<Cluster> clusters;
    Eigen::MatrixXf whiten;            ///< from the coordinates of the basis to working ones
    Eigen::MatrixXd unwhiten;          ///< and back
    Eigen::MatrixXf loading;           ///< from values to working coordinates
    double log_jacobian = 0;           ///< of `whiten`
    Eigen::ArrayXf mean_precision;     ///< of the prior on a cluster's mean
    Eigen::MatrixXf points;            ///< dims x genes, and spare columns for `Pack`
    Eigen::VectorXf noise;             ///< what each gene adds to its cluster's variance
    Pack all;                          ///< `points` again, for the label draw
    std::vector<Lanes> log_densities;  ///< of each gene at the last label draw, but for a constant
    std::vector<Pack> scratch;         ///< one for each thread

private:
    std::vector<int> places_;  ///< of the genes in their clusters' lists
};

void draw_weights(Chain& chain);

/// Draws `state.labels`, and returns the log-likelihood but for a constant.
double draw_labels(Chain& chain);

/// The same with missing values summed out, after which it redraws them and adds to `gap_moments`.
/// Returns the whole log-likelihood.
double draw_labels_and_gaps(Chain& chain, Eigen::MatrixX2d& gap_moments);

/// Draws each cluster's variance and mean.
void draw_clusters(Chain& chain);
Cluster draw_from_prior(const Chain& chain, Random& random);

/// Proposes births and deaths of empty clusters, then splits and merges.
void jump(Chain& chain);

/// Proposes a split or merge that changes C with it. `likelihood` is what `draw_labels` has just
/// returned. It may change the working coordinates.
void absorb_or_release(Chain& chain, double likelihood);

/// Draws what the clusters of the robust model share into `state`. `load` must follow.
void draw_shared(Chain& chain);

}  // namespace genetide::cluster
