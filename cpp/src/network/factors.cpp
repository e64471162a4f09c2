#include "genetide/network/factors.hpp"

#include <algorithm>

namespace genetide::network {
namespace {

/// An Ornstein-Uhlenbeck process of one of sixteen equally likely kinds.
struct FactorPrior {
    Lanes memory;  ///< Over the duration.
    Lanes common_variance, contrast_variance;
};

/// Eight memories, and paired series that differ in the factor fully or hardly.
FactorPrior prior_of_factors() {
    return {Eigen::Array<float, 8, 1>{1e-4f, 0.03f, 0.08f, 0.2f, 0.4f, 1, 3, 20}.replicate<2, 1>(),
            Lanes::Ones(),
            Lanes::NullaryExpr([](Eigen::Index lane) { return lane < 8 ? 1 : 0.01f; })};
}

/// No memory, and variances that halve from 1.
FactorPrior prior_of_errors() {
    const Lanes variance = quick_exp(Lanes::LinSpaced(0, 1 - kLanes) * std::numbers::ln2_v<float>);
    return {Lanes::Constant(1e-12f), variance, variance};
}

/// Fills the triangle for `integrate_out` with one track's prior, as a quadratic in changes to the
/// window's values, and returns the log of its normaliser. With thousands of targets, a quadratic
/// in the values themselves would be too large for floats to tell the lanes apart.
Lanes set_prior(const Problem& problem, const std::vector<Lanes>& fades, const Lanes& variance,
                const Window& window, const float* values, Lanes* triangle) {
    const int size = window.end - window.begin;
    std::fill_n(triangle, packed(size + 1, 0), Lanes::Zero());
    const auto inside = [&](int row) { return row >= window.begin && row < window.end; };
    Lanes normaliser = Lanes::Zero();
    for (int row = window.track_begin; row < window.track_end; ++row) {
        // This row's term is precision * (value - fade * previous)^2.
        const int step = problem.rows[row].step, now = row - window.begin, before = now - 1;
        const Lanes fade = step < 0 ? Lanes::Zero() : fades[step];
        const Lanes precision = (variance * (1 - fade.square()).max(1e-4f)).inverse();
        const Lanes fixed = fade * (step < 0 ? 0 : values[row - 1]) - values[row];
        normaliser += 0.5f * quick_log(precision);
        triangle[packed(size, size)] += precision * fixed.square();
        if (inside(row)) {
            triangle[packed(now, now)] += precision;
            triangle[packed(size, now)] += precision * fixed;
        }
        if (inside(row - 1)) {
            triangle[packed(before, before)] += precision * fade.square();
            triangle[packed(size, before)] -= precision * fade * fixed;
            if (inside(row)) triangle[packed(now, before)] -= precision * fade;
        }
    }
    return normaliser;
}

/// Draws from the Gaussian that `integrate_out` left in one lane.
Lanes draw_values(const Lanes* triangle, int size, int lane, Random& random) {
    Lanes values = Lanes::Zero();
    for (int i = 0; i < size; ++i) {
        values[i] = triangle[packed(size, i)][lane] + static_cast<float>(random.normal());
    }
    for (int i = size - 1; i >= 0; --i) {
        const float value = values[i] *= triangle[packed(i, i)][lane];
        for (int j = 0; j < i; ++j) values[j] -= triangle[packed(i, j)][lane] * value;
    }
    return values;
}

}  // namespace

std::vector<Window> draw_windows(const Problem& problem, Random& random) {
    std::vector<Window> windows;
    for (int begin = 0, end = 1; begin < problem.row_count(); begin = end++) {
        while (end < problem.row_count() && problem.rows[end].step != kStarts) ++end;
        // A window may hang over either end before it is pushed back, or the ends would starve.
        const int size = std::min(end - begin, kLanes);
        const int first =
            std::clamp(begin + random.below(end - begin + size) - size, begin, end - size);
        windows.push_back({begin, first, first + size, end});
    }
    return windows;
}

void FactorEvidence::reset(const Problem& problem, bool errors,
                           const std::vector<Window>& windows) {
    problem_ = &problem;
    errors_ = errors;
    factors_ = errors ? static_cast<int>(problem.leaders.size()) : problem.factors;
    windows_ = &windows;
    curvatures_.resize(packed(factors_, 0));
    for (auto& by_window : curvatures_) by_window.clear();
    slopes_.assign(factors_ * windows.size(), Lanes::Zero());
    whitened_.resize(windows.back().track_end);
}

std::vector<FactorEvidence::Square>& FactorEvidence::curvature(int factor, int other) {
    auto& by_window = curvatures_[packed(std::max(factor, other), std::min(factor, other))];
    by_window.resize(windows_->size(), Square::Zero());
    return by_window;
}

void FactorEvidence::add(TargetSampler& sampler) {
    std::array<int, kSlots> used{};
    std::array<float, kSlots> loadings{};
    int count = 0;
    for (int parent = 0; parent < sampler.parents(); ++parent) {
        int factor = sampler.candidate(parent);
        if (errors_) {
            const auto& leaders = problem_->leaders;
            factor = static_cast<int>(std::find(leaders.begin(), leaders.end(), factor) -
                                      leaders.begin());
        }
        if (factor >= factors_) continue;
        used[count] = factor;
        loadings[count++] =
            sampler.effect(parent) * (errors_ ? problem_->leader_spreads[factor] : 1);
    }
    if (count == 0) return;

    const Eigen::VectorXf& residuals = sampler.residuals();
    // Tracks are independent, so one pack holds a unit change at each row of every window.
    std::ranges::fill(whitened_, Lanes::Zero());
    for (const Window& window : *windows_) {
        for (int row = window.begin; row < window.end; ++row)
            whitened_[row][row - window.begin] =
                errors_ ? std::sqrt(problem_->rows[row].sampling) : 1;
    }
    const auto change = [&](int row) -> const Lanes& { return whitened_[row]; };
    const auto keep = [&](int row, const Lanes& values) { whitened_[row] = values; };
    if (errors_) {
        whiten(sampler.filter(), change, kAbsent, keep);
    } else {
        whiten(sampler.filter(), kAbsent, change, keep);
    }

    for (std::size_t index = 0; index < windows_->size(); ++index) {
        const Window& window = (*windows_)[index];
        std::array<Lanes, kLanes> products;
        products.fill(Lanes::Zero());
        Lanes slope = Lanes::Zero();
        for (int row = window.begin; row < window.track_end; ++row) {
            slope += whitened_[row] * residuals[row];
#pragma GCC unroll 16
            for (int i = 0; i < kLanes; ++i) products[i] += whitened_[row] * whitened_[row][i];
        }
        for (int i = 0; i < count; ++i) {
            const int factor = used[i];
            const float loading = loadings[i] * sampler.reweight();
            slopes_[factor * windows_->size() + index] += slope * loading;
            for (int j = 0; j <= i; ++j) {
                Square& sum = curvature(factor, used[j])[index];
                const float weight = loading * loadings[j];
                for (int k = 0; k < kLanes; ++k) sum.col(k).array() += products[k] * weight;
            }
        }
    }
}

void FactorEvidence::add(const FactorEvidence& other) {
    for (std::size_t i = 0; i < slopes_.size(); ++i) slopes_[i] += other.slopes_[i];
    for (int factor = 0; factor < factors_; ++factor) {
        for (int second = 0; second <= factor; ++second) {
            const auto& theirs = other.curvatures_[packed(factor, second)];
            for (std::size_t i = 0; i < theirs.size(); ++i)
                curvature(factor, second)[i] += theirs[i];
        }
    }
}

void FactorEvidence::draw(Table& factors, Random& random) {
    const Problem& problem = *problem_;
    constexpr int kTriangle = packed(kLanes + 1, 0);
    const FactorPrior prior = errors_ ? prior_of_errors() : prior_of_factors();
    std::vector<Lanes> fades;
    for (const float step : problem.steps)
        fades.push_back(((-step / problem.duration) / prior.memory).exp());
    const auto& windows = *windows_;
    triangles_.resize(windows.size() * kTriangle);

    for (int factor = 0; factor < factors_; ++factor) {
        // A factor that no target uses is mere noise, and need not be fresh at every sweep.
        if (curvatures_[packed(factor, factor)].empty() && random.below(4) > 0) continue;
        float* values = factors.row(errors_ ? problem.factors + factor : factor).data();
        Lanes log_weights = Lanes::Zero();
        for (std::size_t index = 0; index < windows.size(); ++index) {
            const Window& window = windows[index];
            const int size = window.end - window.begin;
            Lanes* triangle = &triangles_[index * kTriangle];
            const Lanes variance =
                problem.rows[window.begin].common ? prior.common_variance : prior.contrast_variance;
            log_weights += set_prior(problem, fades, variance, window, values, triangle);
            const Square& own = curvature(factor, factor)[index];
            for (int i = 0; i < size; ++i) {
                triangle[packed(size, i)] += slopes_[factor * windows.size() + index][i];
                for (int j = 0; j <= i; ++j) triangle[packed(i, j)] += own(j, i);
            }
            log_weights += integrate_out(triangle, size);
        }

        const int lane = draw_lane(log_weights, random);
        for (std::size_t index = 0; index < windows.size(); ++index) {
            const Window& window = windows[index];
            const Lanes change = draw_values(&triangles_[index * kTriangle],
                                             window.end - window.begin, lane, random);
            for (int row = window.begin; row < window.end; ++row)
                values[row] += change[row - window.begin];
            for (int later = factor + 1; later < factors_; ++later) {
                const auto& shared = curvatures_[packed(later, factor)];
                if (shared.empty()) continue;
                slopes_[later * windows.size() + index] -=
                    shared[index].lazyProduct(change.matrix()).array();
            }
        }
    }
}

}  // namespace genetide::network
