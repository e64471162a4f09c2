#include "genetide/network/odds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace genetide::network {
namespace {

/// Gamma prior of the boosts: most lists are worth little, and a few a hundredfold.
constexpr double kBoostShape = 0.3, kBoostRate = 0.003;

/// The log normal prior of the evenness.
constexpr double kEvennessMedian = 0.5, kEvennessSpread = 1;

/// The mean of the exponential prior of the list's power.
constexpr double kUsualListPower = 0.3;

/// A gamma prior with a cap, for the mean odds of one kind.
struct MeanPrior {
    double shape, rate, cap;
};

MeanPrior mean_prior(const Problem& problem, int kind) {
    if (kind != kGene) return {1, 4, std::numeric_limits<double>::infinity()};
    // About one parent a target and at most three: a short series cannot rule out "all drive all".
    const double regulators = std::max(problem.candidates() - problem.first_of(kGene), 1);
    return {0.5, 0.5 * regulators, 3 / regulators};
}

Eigen::ArrayXd count_children(const Problem& problem, const State& state) {
    Eigen::ArrayXd children = Eigen::ArrayXd::Zero(problem.candidates());
    for (const TargetState& target : state.targets) {
        for (const int candidate : target.slots) {
            if (candidate >= 0) ++children[candidate];
        }
    }
    return children;
}

/// Metropolis steps on the mean and evenness of one kind, with its candidates' odds summed out.
void draw_odds_prior(const MeanPrior& prior, const Eigen::ArrayXd& children,
                     const Eigen::ArrayXd& exposure, float& mean_odds, float& evenness,
                     Random& random) {
    // beyond[n] candidates have more than n children.
    Eigen::ArrayXd beyond = Eigen::ArrayXd::Zero(static_cast<int>(children.maxCoeff()));
    for (const double count : children) beyond.head(static_cast<int>(count)) += 1;
    const auto ranks = Eigen::ArrayXd::LinSpaced(beyond.size(), 0, beyond.size() - 1.0).eval();
    const auto log_density = [&](double mean, double shape) {
        const double rate = shape / mean;
        const double deviation = std::log(shape / kEvennessMedian) / kEvennessSpread;
        return prior.shape * std::log(mean) - prior.rate * mean - 0.5 * deviation * deviation +
               (beyond * (shape + ranks).log()).sum() + children.size() * shape * std::log(rate) -
               ((shape + children) * (rate + exposure).log()).sum();
    };
    const double stride = 0.02 + 2 / std::sqrt(1 + (children > 0).count());
    double current = log_density(mean_odds, evenness);
    for (int step = 0; step < 4; ++step) {
        const auto mean = static_cast<float>(mean_odds * std::exp(stride * random.normal()));
        const auto shape = static_cast<float>(evenness * std::exp(0.7 * stride * random.normal()));
        if (mean > prior.cap) continue;
        const double proposed = log_density(mean, shape);
        if (random.accept(proposed - current))
            current = proposed, mean_odds = mean, evenness = shape;
    }
}

}  // namespace

OddsSampler::OddsSampler(const Problem& problem)
    : problem_(problem),
      pairs_(Counts::Zero(problem.candidates(), kPriorClasses)),
      classes_(problem.listed.empty() ? 1 : kPriorClasses) {
    pairs_.col(0) = problem.targets();
    for (const int own : problem.own) {
        if (own >= 0) --pairs_(own, 0);
    }
    for (const ListedEdge& edge : problem.listed) {
        --pairs_(edge.candidate, 0);
        ++pairs_(edge.candidate, edge.weight_class);
    }
}

void OddsSampler::start(State& state, Random& random) const {
    state.hyper.boost.fill(1);
    state.log_odds.resize(kOddsRows, problem_.candidates());
    for (int kind = 0; kind < kKinds; ++kind) {
        const MeanPrior prior = mean_prior(problem_, kind);
        const auto mean =
            static_cast<float>(prior.shape / prior.rate * std::exp(random.uniform() - 0.5));
        state.hyper.evenness[kind] = kEvennessMedian;
        state.hyper.mean_odds[kind] = mean;
        state.log_odds.middleCols(problem_.first_of(kind), problem_.count_of(kind))
            .setConstant(std::log(mean));
    }
    constexpr float kLeaderLogOdds = -1;
    for (const int leader : problem_.leaders)
        state.log_odds.col(leader).setConstant(kLeaderLogOdds);
}

void OddsSampler::follow_opening(State& state) const {
    const Eigen::ArrayXd children = count_children(problem_, state);
    const auto follow = [&](int j) {
        const double odds = (children[j] + 1) / (problem_.targets() - children[j] + 3);
        state.log_odds.col(j).setConstant(static_cast<float>(std::log(odds)));
    };
    for (int j = 0; j < problem_.first_of(kGene); ++j) follow(j);
    for (const int leader : problem_.leaders) follow(leader);
}

Eigen::ArrayXd OddsSampler::appeal(double list_power) const {
    Eigen::ArrayXd all = Eigen::ArrayXd::Ones(problem_.candidates());
    if (classes_ == 1) return all;
    auto genes = all.tail(problem_.count_of(kGene));
    genes = (1 + pairs_.bottomRightCorner(genes.size(), kPriorClasses - 1).rowwise().sum())
                .pow(list_power);
    genes /= genes.mean();
    return all;
}

void OddsSampler::draw_list_power(const Eigen::ArrayXd& children, const Eigen::ArrayXd& exposure,
                                  Hyperparameters& hyper, Random& random) const {
    const double shape = hyper.evenness[kGene], rate = shape / hyper.mean_odds[kGene];
    // Other kinds have an appeal of 1, and cancel.
    const auto log_density = [&](double power) {
        const Eigen::ArrayXd weights = appeal(power);
        return (children * weights.log() - (shape + children) * (rate + weights * exposure).log())
                   .sum() -
               power / kUsualListPower;
    };
    const double stride = 3 / std::sqrt(1 + (children > 0).count());
    const auto proposed = static_cast<float>(std::abs(hyper.list_power + stride * random.normal()));
    if (random.accept(log_density(proposed) - log_density(hyper.list_power)))
        hyper.list_power = proposed;
}

void OddsSampler::draw(State& state, Random& random) const {
    Hyperparameters& hyper = state.hyper;
    const Eigen::ArrayXd children = count_children(problem_, state);
    std::array<std::int64_t, kPriorClasses> present{};
    for (const ListedEdge& edge : problem_.listed) {
        present[edge.weight_class] +=
            std::ranges::count(state.targets[edge.target].slots, edge.candidate);
    }

    // Writing 1 / (1 + odds * boost)^n as a gamma integral makes both factors conjugate.
    Eigen::ArrayXd odds = state.log_odds.row(kDrawn).cast<double>().array().exp();
    Eigen::ArrayXd exposure = Eigen::ArrayXd::Zero(odds.size());
    for (int weight_class = 0; weight_class < classes_; ++weight_class) {
        Eigen::ArrayXd latent = pairs_.col(weight_class);
        float& boost = hyper.boost[weight_class];
        for (int j = 0; j < odds.size(); ++j) {
            if (latent[j] > 0) latent[j] = random.gamma(latent[j]) / (1 + odds[j] * boost);
        }
        if (weight_class > 0) {
            const double shape = kBoostShape + static_cast<double>(present[weight_class]);
            const double drawn = random.gamma(shape) / (kBoostRate + (latent * odds).sum());
            boost = static_cast<float>(std::max(drawn, 1e-20));
        }
        exposure += latent * boost;
    }

    if (classes_ > 1) draw_list_power(children, exposure, hyper, random);
    const Eigen::ArrayXd weights = appeal(hyper.list_power);
    exposure *= weights;
    Eigen::Array<double, kOddsRows, Eigen::Dynamic> fresh(kOddsRows, odds.size());
    for (int kind = 0; kind < kKinds; ++kind) {
        const int first = problem_.first_of(kind), count = problem_.count_of(kind);
        if (count == 0) continue;
        draw_odds_prior(mean_prior(problem_, kind), children.segment(first, count),
                        exposure.segment(first, count), hyper.mean_odds[kind], hyper.evenness[kind],
                        random);
        const double shape = hyper.evenness[kind], rate = shape / hyper.mean_odds[kind];
        for (int j = first; j < first + count; ++j) {
            fresh.col(j) << random.gamma(shape + children[j]), shape + children[j],
                shape + std::max(children[j] - 1, 0.0);
            fresh.col(j) *= weights[j] / (rate + exposure[j]);
        }
    }
    state.log_odds = fresh.max(1e-300).log().cast<float>();
}

}  // namespace genetide::network
