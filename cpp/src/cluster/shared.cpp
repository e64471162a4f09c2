// What the clusters of the robust model share: the weight of the tails and of measurement noise,
// the spread of amplitudes, the covariance within clusters, the spread of their means, and their
// typical variance.
#include "algebra.hpp"
#include "chain.hpp"
#include "genetide/common/slice.hpp"

namespace genetide::cluster {
namespace {

// The log of the tails' degrees of freedom is uniform between these. Below 2 a missing value would
// have no variance, and above 1000 the tails are as good as normal.
constexpr double kFewestDof = 2;
constexpr double kMostDof = 1000;

// The root of the amplitudes' variance has an exponential prior with this mean.
constexpr double kAmplitudeSpread = 0.5;

constexpr int kBlocksInScatter = 16;

/// Each gene against its own cluster.
class Residuals {
public:
    [[gnu::flatten]] explicit Residuals(Chain& chain)
        : chain_(chain),
          means_(Eigen::MatrixXf::Zero(chain.dims(), chain.size() + kLanes)),
          blocks_(chain.all.blocks()) {
        for (int k = 0; k < chain.size(); ++k) means_.col(k) = chain.clusters[k].mean;
        std::vector<Lanes> means(chain.dims() + kLanes);
        for (int index = 0; index < chain.all.blocks(); ++index) {
            Block& block = blocks_[index];
            look_up_means(index, means.data());
            for (int dim = 0; dim < chain.dims(); ++dim) {
                const Lanes residual =
                    (chain.all.block(index)[dim] - means[dim]) * chain.all.present(index);
                block.distance += residual.square();
                block.along += residual * means[dim];
                block.length += means[dim].square() * chain.all.present(index);
            }
            for (int lane = 0; lane < std::min(kLanes, chain.genes() - index * kLanes); ++lane) {
                const int gene = index * kLanes + lane;
                const double variance = chain.clusters[chain.state.labels[gene]].variance;
                block.variance[lane] = static_cast<float>(variance + chain.prior.floor);
                if (chain.problem.noise.size() > 0) block.noise[lane] = chain.problem.noise[gene];
            }
        }
    }

    // Each is the log-likelihood as far as it depends on its argument.

    [[gnu::flatten]] double given_tails(double dof) const {
        const Tails tails{true, static_cast<float>(dof)};
        Total total;
        for (const Block& block : blocks_) {
            total += tails.log_kernel(block.shortened(chain_.amplitude()) / scale(block), dims());
        }
        return total.value() + chain_.genes() * tails.log_constant(chain_.dims());
    }

    [[gnu::flatten]] double given_noise(double weight) const {
        const Tails tails = chain_.tails();
        Total total;
        for (const Block& block : blocks_) {
            total +=
                tails.log_density(block.shortened(chain_.amplitude()), block.scale(weight), dims());
        }
        return total.value();
    }

    [[gnu::flatten]] double given_amplitude(float amplitude) const {
        const Tails tails = chain_.tails();
        Total total;
        for (const Block& block : blocks_) {
            total += tails.log_kernel(block.shortened(amplitude) / scale(block), dims()) -
                     0.5f * quick_log(Stretch(amplitude, block.length).volume);
        }
        return total.value();
    }

    /// The sum of the residuals' outer products, given draws of each gene's weight and amplitude.
    Eigen::MatrixXd draw_scatter() const {
        const int tasks = (chain_.all.blocks() + kBlocksInScatter - 1) / kBlocksInScatter;
        const int groups = std::min(tasks, 8);  // fixed, so that the order of the sums is too
        std::vector<Eigen::MatrixXd> parts(groups,
                                           Eigen::MatrixXd::Zero(chain_.dims(), chain_.dims()));
        chain_.team.for_each(groups, [&](std::int64_t group, int) {
            for (auto task = group; task < tasks; task += groups) add_scatter(task, parts[group]);
        });
        for (int group = 1; group < groups; ++group) parts[0] += parts[group];
        return parts[0].selfadjointView<Eigen::Lower>();
    }

private:
    /// Spare lanes add nothing to any sum.
    struct Block {
        Lanes shortened(float amplitude) const {
            return Stretch(amplitude, length).shorten(distance, along);
        }
        Lanes scale(double weight) const { return variance + static_cast<float>(weight) * noise; }

        Lanes distance = Lanes::Zero(), along = Lanes::Zero(), length = Lanes::Zero();
        Lanes variance = Lanes::Ones(), noise = Lanes::Zero();
    };

    void look_up_means(int block, Lanes* rows) const {
        std::array<const float*, kLanes> columns;
        for (int lane = 0; lane < kLanes; ++lane) {
            const int gene = std::min(block * kLanes + lane, chain_.genes() - 1);
            columns[lane] = means_.col(chain_.state.labels[gene]).data();
        }
        transpose(columns, chain_.dims(), rows);
    }

    [[gnu::flatten]] void add_scatter(std::int64_t task, Eigen::MatrixXd& lower) const {
        Random random = chain_.random(Stream::shared, task + 1);
        const int first = static_cast<int>(task) * kBlocksInScatter;
        const int count = std::min(kBlocksInScatter, chain_.all.blocks() - first);
        std::vector<Lanes> rows(kBlocksInScatter * chain_.dims(), Lanes::Zero());
        std::vector<Lanes> means(chain_.dims() + kLanes);
        for (int index = first; index < first + count; ++index) {
            const Block& block = blocks_[index];
            Lanes precision = scale(block).inverse();
            precision *= chain_.tails().draw_weight(block.shortened(chain_.amplitude()) * precision,
                                                    Lanes::Constant(dims()), random);
            const Lanes amplitude =
                1 + Stretch(chain_.amplitude(), block.length)
                        .draw_excess(block.along, precision, draw_normals(random));
            const Lanes root = precision.sqrt() * chain_.all.present(index);
            look_up_means(index, means.data());
            for (int dim = 0; dim < chain_.dims(); ++dim) {
                rows[dim * kBlocksInScatter + index - first] =
                    (chain_.all.block(index)[dim] - amplitude * means[dim]) * root;
            }
        }
        using Row = Eigen::Vector<float, kBlocksInScatter * kLanes>;
        for (int column = 0; column < chain_.dims(); ++column) {
            const auto fixed = Row::Map(rows[column * kBlocksInScatter].data());
            for (int row = column; row < chain_.dims(); ++row) {
                lower(row, column) += fixed.dot(Row::Map(rows[row * kBlocksInScatter].data()));
            }
        }
    }

    float dims() const { return static_cast<float>(chain_.dims()); }
    Lanes scale(const Block& block) const { return block.scale(chain_.state.noise_weight); }

    Chain& chain_;
    Eigen::MatrixXf means_;
    std::vector<Block> blocks_;
};

}  // namespace

void draw_shared(Chain& chain) {
    State& state = chain.state;
    const Prior& prior = chain.prior;
    Random random = chain.random(Stream::shared);
    const Residuals residuals(chain);
    const double width = 30 / std::sqrt(chain.genes() + 30.0);

    state.tail_dof = std::exp(slice_step(std::log(state.tail_dof), width, random, [&](double log) {
        const double dof = std::exp(log);
        if (dof < kFewestDof || dof > kMostDof) return -std::numeric_limits<double>::infinity();
        return residuals.given_tails(dof);
    }));
    if (chain.problem.noise.size() > 0) {
        const double start = std::log(state.noise_weight);
        state.noise_weight = std::exp(slice_step(start, width / 2, random, [&](double log) {
            return residuals.given_noise(std::exp(log)) - log * log / 2;
        }));
    }

    const double precisions = state.variances.cwiseInverse().sum();
    state.variance_scale = random.gamma(1 + chain.size() * prior.variance_dof / 2) /
                           (1 / prior.variance_scale + prior.variance_dof * precisions / 2);
    // Its bound keeps means that may lie anywhere in the data from being expected near its centre,
    // where needless clusters would then come cheap.
    const double shape = (prior.strength_dof + state.means.size()) / 2;
    const double rate = (prior.strength_dof / prior.mean_strength + state.means.squaredNorm()) / 2;
    state.mean_strength *= std::exp(slice_step(0, 6 / std::sqrt(shape), random, [&](double log) {
        const double strength = state.mean_strength * std::exp(log);
        if (strength > prior.mean_strength) return -std::numeric_limits<double>::infinity();
        return shape * log - rate * strength;
    }));

    if (state.sweep < chain.problem.moves.hold_shared) return;
    const double spread =
        slice_step(std::sqrt(state.amplitude), width / 2, random, [&](double root) {
            if (root <= 0) return -std::numeric_limits<double>::infinity();
            return residuals.given_amplitude(static_cast<float>(root * root)) -
                   root / kAmplitudeSpread;
        });
    state.amplitude = spread * spread;
    const Eigen::MatrixXd scatter =
        product(product(chain.unwhiten, residuals.draw_scatter()), chain.unwhiten.transpose());
    state.within_precision = draw_precision(prior.within_dof * prior.within_guess + scatter,
                                            prior.within_dof + chain.genes(), random);
}

}  // namespace genetide::cluster
