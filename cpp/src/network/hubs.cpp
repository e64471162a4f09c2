#include "genetide/network/hubs.hpp"

#include <algorithm>
#include <cmath>

namespace genetide::network {
namespace {

constexpr float kMostLogOdds = 2.5f;
/// Lanes with less of the weight are added to the sums only now and then, at this weight.
constexpr float kLeastShare = 0.04f;

/// Sixteen values of the log odds, with the log of the prior mass that each stands for. The range
/// is cut into cells, and all values lie as far through their cell as the present one does. Cell 0
/// is the whole lower tail, where most candidates are, measured by the gamma prior's mass.
struct Lattice {
    Lanes log_odds, log_masses;

    Lattice(float present, float lowest, float shape) {
        const float width = (kMostLogOdds - lowest) / (kLanes - 1);
        const float place = (present - lowest) / width;
        const float log_offset = std::max(
            place < 0 ? shape * (present - lowest) : std::log(place - std::floor(place)), -80.0f);
        log_odds = lowest + width * (Lanes::LinSpaced(-1, kLanes - 2) + std::exp(log_offset));
        log_masses = shape * log_odds;
        log_odds[0] = lowest + log_offset / shape;
        log_masses[0] = shape * lowest - std::log(shape * width);
    }
};

}  // namespace

HubSampler::HubSampler(const Problem& problem, const OddsSampler& odds)
    : problem_(problem),
      odds_(odds),
      block_factors_(problem.targets()),
      factors_(problem.targets()),
      is_child_(problem.targets(), problem.candidates()),
      sums_(Table::Zero(problem.candidates(), problem.targets())) {}

void HubSampler::draw(std::span<TargetSampler> samplers, State& state, Random& random) {
    const int targets = problem_.targets();
    appeal_ = odds_.appeal(state.hyper.list_power).cast<float>().max(1e-20f);
    is_child_.setConstant(false);
    for (int target = 0; target < targets; ++target) {
        for (const int candidate : state.targets[target].slots) {
            if (candidate >= 0) is_child_(target, candidate) = true;
        }
    }

    for (int candidate = 0; candidate < problem_.candidates(); ++candidate) {
        const int column = kFirstCandidate + candidate;
        const int block = column / kBlock, place = column % kBlock;
        for (int target = 0; target < targets; ++target) {
            if (candidate == 0 || place == 0)
                block_factors_[target] = samplers[target].bayes_factors(block);
            factors_[target] = block_factors_[target][place];
        }
        const float odds = draw_odds(candidate, state, random);

        // One uniform draw lasts until the next edge, and most candidates have none.
        double rest = random.uniform();
        for (int target = 0; target < targets; ++target) {
            const bool edge = (rest *= 1 + static_cast<double>(odds * factors_[target])) > 1;
            if (edge) rest = random.uniform();
            if (edge == is_child_(target, candidate)) continue;
            samplers[target].toggle(column, state.targets[target], random);
            block_factors_[target] = samplers[target].bayes_factors(block);
        }
    }
}

float HubSampler::draw_odds(int candidate, State& state, Random& random) {
    const auto add_to_sums = [&](float odds, float share) {
        sums_.row(candidate).array() += (share * odds) * factors_ / (1 + odds * factors_);
        return odds;
    };
    float& present = state.log_odds(kDrawn, candidate);
    if (present >= kMostLogOdds) return add_to_sums(std::exp(present), 1);

    const Hyperparameters& hyper = state.hyper;
    const Kind kind = problem_.kind_of(candidate);
    const Lattice lattice(present, -5 - std::log(static_cast<float>(problem_.targets())),
                          hyper.evenness[kind]);
    const Lanes odds = quick_exp(lattice.log_odds);
    Lanes log_weights =
        lattice.log_masses + log_evidence(odds) -
        odds * (hyper.evenness[kind] / (hyper.mean_odds[kind] * appeal_[candidate]));
    for (int weight_class = 0; weight_class < kPriorClasses; ++weight_class) {
        if (const float pairs = odds_.pairs(candidate, weight_class); pairs > 0)
            log_weights -= pairs * quick_log(1 + odds * hyper.boost[weight_class]);
    }
    Lanes shares = quick_exp(log_weights - log_weights.maxCoeff());
    shares /= shares.sum();
    const int drawn = draw_lane(shares, 1, random);
    present = lattice.log_odds[drawn];

    const auto bar = static_cast<float>(kLeastShare * random.uniform());
    for (int lane = 0; lane < kLanes; ++lane) {
        if (shares[lane] > bar) add_to_sums(odds[lane], std::max(shares[lane], kLeastShare));
    }
    return odds[drawn];
}

Lanes HubSampler::log_evidence(const Lanes& odds) {
    unlikely_ = (1 + factors_).inverse();
    likely_ = factors_ * unlikely_;
    Lanes sum = Lanes::Zero(), product = Lanes::Ones();
    for (int target = 0; target < likely_.size(); ++target) {
        product *= unlikely_[target] + likely_[target] * odds;
        // Lane 1 is the first to underflow of those that matter, and lane 15 to overflow.
        if (product[1] < 1e-25f || product[kLanes - 1] > 1e25f) {
            sum += quick_log(product.max(1e-37f));
            product.setOnes();
        }
    }
    return sum + quick_log(product.max(1e-37f));
}

}  // namespace genetide::network
