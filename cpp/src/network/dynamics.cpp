#include "genetide/network/dynamics.hpp"

#include <cmath>
#include <limits>

namespace genetide::network {
namespace {

/// A track that starts in a gap starts from the filled value, and hardly trusts it.
constexpr float kGapVariance = 1e3f;

/// Sixteen grid points: the present one under all combinations of four bit flips. The flips do
/// not depend on the state, so they cut the grid into blocks, and a draw within one is exact.
std::array<unsigned, kLanes> block_around(unsigned point, int turn, Random& random) {
    using namespace grid;
    const auto bit = [](Axis axis, int place) { return 1u << (kShift[axis] + place); };
    const auto any = [&](Axis axis) {
        return static_cast<unsigned>(1 + random.below(kLevels[axis] - 1)) << kShift[axis];
    };
    std::array<unsigned, 4> flips{};
    switch (turn % 3) {
        case 0:
            flips = {bit(kPersistence, 0), bit(kPersistence, 1), bit(kPersistence, 2),
                     any(kCarried)};
            break;
        case 1:
            flips = {bit(kTrendSize, 0), bit(kTrendSize, 1), bit(kTrendSize, 2), any(kTrendShape)};
            break;
        default:
            flips = {any(kPersistence), any(kCarried), any(kTrendSize), any(kTrendShape)};
    }
    std::array<unsigned, kLanes> points{point};
    for (int flip = 0; flip < 4; ++flip) {
        for (int lane = 0; lane < 1 << flip; ++lane) {
            points[(1 << flip) + lane] = points[lane] ^ flips[flip];
        }
    }
    return points;
}

Lanes values_at(const std::array<unsigned, kLanes>& points, grid::Axis axis) {
    Lanes values;
    for (int lane = 0; lane < kLanes; ++lane) values[lane] = grid::value(points[lane], axis);
    return values;
}

/// Both kinds of trend keep a covariance of (size * identity) between trend and slope.
Turn<float> turn_over(float share_of_duration, int shape) {
    const float x = share_of_duration / grid::kValues[grid::kTrendShape][shape];
    if (shape < grid::kFirstSmoothShape) return {std::exp(-x), 0, std::exp(-x)};
    // With this damping, an oscillator's covariance is close to a squared exponential.
    constexpr float kDamping = 0.6f, kFrequency = 0.8f;
    const float decay = std::exp(-kDamping * x), cosine = decay * std::cos(kFrequency * x);
    const float cross = decay * std::sin(kFrequency * x) / kFrequency;
    return {cosine + kDamping * cross, cross, cosine - kDamping * cross};
}

/// The covariance of the filter's estimates.
struct Uncertainty {
    Lanes level, level_trend, level_slope, trend, trend_slope, slope;

    /// Moves the trend's part over one step, toward its stationary variance `size`.
    void turn(const Turn<Lanes>& by, const Lanes& size) {
        const auto& [a, b, d] = by;
        const Lanes upper_left = a * (trend - size) + b * trend_slope;
        const Lanes upper_right = a * trend_slope + b * (slope - size);
        const Lanes lower_left = d * trend_slope - b * (trend - size);
        const Lanes lower_right = d * (slope - size) - b * trend_slope;
        trend = a * upper_left + b * upper_right + size;
        trend_slope = d * upper_right - b * upper_left;
        slope = d * lower_right - b * lower_left + size;
        const Lanes turned = a * level_trend + b * level_slope;
        level_slope = d * level_slope - b * level_trend;
        level_trend = turned;
    }
};

/// Calls `body` with the number as a compile-time constant, so that its loops unroll into
/// registers.
template <int kMost, int kTry = kFirstCandidate, class Body>
void with_constant(int number, Body body) {
    if constexpr (kTry < kMost) {
        if (number != kTry) return with_constant<kMost, kTry + 1>(number, body);
    }
    body(std::integral_constant<int, kTry>{});
}

}  // namespace

Design::Design(const Columns& all, const TargetState& state) {
    for (int slot = 0; slot < kSlots; ++slot) {
        if (state.slots[slot] < 0) continue;
        columns[size] = all.column_of(state.slots[slot]);
        prior_means[size] = all.prior_mean(columns[size], state.represses >> slot & 1);
        ++size;
    }
}

DynamicsSampler::DynamicsSampler(const Problem& problem)
    : problem_(problem),
      common_rows_(problem.common_rows()),
      steps_(problem.steps.size()),
      gains_(problem.rows.size()),
      values_(problem.rows.size()) {
    for (const float step : problem.steps) {
        for (int shape = 0; shape < grid::kMostLevels; ++shape) {
            turns_.push_back(turn_over(step / problem.duration, shape));
        }
    }
}

void DynamicsSampler::find_steps(const Points& points, const Lanes& carried) {
    const Lanes persistence = values_at(points, grid::kPersistence);
    const Lanes log_persistence = quick_log(persistence);
    for (int index = 0; index < problem_.steps.size(); ++index) {
        Step& step = steps_[index];
        step.keep = (log_persistence * problem_.steps[index]).exp();
        step.gain = (1 - step.keep) / (1 - persistence);
        step.process = carried * (1 - step.keep.square()) / (1 - persistence.square());
        for (int lane = 0; lane < kLanes; ++lane) {
            const auto& turn =
                turns_[index * grid::kMostLevels + grid::level(points[lane], grid::kTrendShape)];
            step.turn.trend[lane] = turn.trend;
            step.turn.cross[lane] = turn.cross;
            step.turn.slope[lane] = turn.slope;
        }
    }
}

Lanes DynamicsSampler::find_gains(int target, const Points& points) {
    const Lanes carried = values_at(points, grid::kCarried), dropped = 1 - carried;
    const Lanes size = values_at(points, grid::kTrendSize);
    const Lanes zero = Lanes::Zero(), one = Lanes::Ones();
    find_steps(points, carried);
    trend_rows_ = size.maxCoeff() > 0 ? common_rows_ : 0;

    Uncertainty of{zero, zero, zero, zero, zero, zero};
    Lanes log_volume = zero, product = one;
    int seen = 0;
    for (int index = 0; index < problem_.row_count(); ++index) {
        const Row& row = problem_.rows[index];
        Gains<Lanes>& gains = gains_[index];
        const float counting = problem_.counting(target, index);
        const bool gap = counting == std::numeric_limits<float>::infinity();
        const Lanes sampling = dropped * row.sampling + (gap ? kGapVariance : counting);
        if (row.step < 0) {
            const bool resumes = row.step == kResumes;
            of.level = sampling, of.level_trend = of.level_slope = zero;
            if (!resumes) of.trend = of.slope = size, of.trend_slope = zero;
            const Lanes kept = resumes ? one : zero;
            gains = {zero, zero, {kept, zero, kept}, one, zero, zero, zero};
            continue;
        }

        const Step& step = steps_[row.step];
        const bool has_trend = index < trend_rows_;
        of.level = step.keep.square() * of.level + step.process * row.process;
        if (has_trend) {
            of.turn(step.turn, size);
            const Lanes inherited = step.keep * of.level_trend;
            of.level_trend = inherited + step.gain * of.trend;
            of.level_slope = step.keep * of.level_slope + step.gain * of.trend_slope;
            of.level += step.gain * (inherited + of.level_trend);
        }
        const Lanes precision = (gap ? 0.0f : 1.0f) / (of.level + sampling);
        gains.keep = step.keep, gains.gain = step.gain;
        gains.to_level = of.level * precision;
        gains.scale = precision;  // squared, until one lane is chosen
        const Lanes remains = sampling * precision + (gap ? 1.0f : 0.0f);
        of.level *= remains;
        if (has_trend) {
            gains.turn = step.turn;
            gains.to_trend = of.level_trend * precision,
            gains.to_slope = of.level_slope * precision;
            of.trend -= gains.to_trend * of.level_trend;
            of.trend_slope -= gains.to_trend * of.level_slope;
            of.slope -= gains.to_slope * of.level_slope;
            of.level_trend *= remains, of.level_slope *= remains;
        }
        if (gap) continue;
        product *= precision;
        if (++seen % 6 == 0) {
            log_volume -= quick_log(product);
            product = one;
        }
    }
    rows_seen_ = seen;
    return ((log_volume - quick_log(product)) / static_cast<float>(std::max(seen, 1))).exp();
}

void DynamicsSampler::gather(int target, const Columns& columns, const Design& design) {
    const int rows = problem_.row_count();
    for (int row = 0; row < rows; ++row)
        values_[row][kResponse] = {0, problem_.responses(target, row)};
    for (int i = kIntercept; i < design.size; ++i) {
        const int column = design.columns[i];
        if (i > kIntercept && column < kFirstCandidate + problem_.factors) {
            for (int row = 0; row < rows; ++row)
                values_[row][i] = {0, columns.candidates.direct(row)[column]};
        } else {
            const Block* drives = columns.drives(column / kBlock);
            for (int row = 0; row < rows; ++row)
                values_[row][i] = {drives[row][column % kBlock], 0};
        }
    }
}

Lanes DynamicsSampler::log_likelihood(const Columns& columns, const Design& design,
                                      const Lanes& weight) {
    constexpr int kMost = kFirstCandidate + kSlots;
    std::array<Lanes, packed(kMost, 0)> triangle;
    // The response goes last in the triangle, so the order of the columns is reversed.
    with_constant<kMost>(design.size, [&](auto constant) {
        constexpr int size = constant;
        std::array<Memory<Lanes>, size> memories;
        std::array<Lanes, packed(size, 0)> sums;
        sums.fill(Lanes::Zero());
        const auto add_rows = [&, gains = gains_.data(), values = values_.data()](
                                  auto trend, int begin, int end) {
            for (int row = begin; row < end; ++row) {
                std::array<Lanes, size> errors;
#pragma GCC unroll 10
                for (int i = 0; i < size; ++i) {
                    const auto [drive, direct] = values[row][size - 1 - i];
                    errors[i] = filter_row<trend>(memories[i], gains[row], drive, direct);
                    const Lanes weighted = errors[i] * gains[row].scale;
#pragma GCC unroll 10
                    for (int j = 0; j <= i; ++j) sums[packed(i, j)] += weighted * errors[j];
                }
            }
        };
        add_rows(std::true_type{}, 0, trend_rows_);
        add_rows(std::false_type{}, trend_rows_, problem_.row_count());
        for (int i = 0; i < packed(size, 0); ++i) triangle[i] = sums[i] * weight;
    });
    const int terms = design.size - 1;
    for (int i = 0; i < terms; ++i) {
        const float precision = element(columns.precision.data(), design.columns[terms - i]);
        triangle[packed(i, i)] += precision;
        triangle[packed(terms, i)] += precision * design.prior_means[terms - i];
    }
    return integrate_out(triangle.data(), terms);
}

void DynamicsSampler::draw(int target, const Columns& columns, const Design& design, int turn,
                           TargetState& state, Filter& filter, Random& random) {
    gather(target, columns, design);
    const Points points = block_around(state.dynamics, turn, random);
    // Each covariance is scaled to the same determinant, which `state.noise` sets. Rival dynamics
    // then compete at equal sharpness, and the noise need not move with them.
    const Lanes volume = find_gains(target, points);
    Lanes log_weights = log_likelihood(columns, design, volume / state.noise);
    for (int lane = 0; lane < kLanes; ++lane) {
        for (int axis = 0; axis < grid::kAxes; ++axis) {
            log_weights[lane] +=
                columns.candidates.hyper
                    .log_shares[axis * grid::kMostLevels + grid::level(points[lane], axis)];
        }
    }
    const int lane = draw_lane(log_weights, random);
    state.dynamics = static_cast<std::uint16_t>(points[lane]);
    filter.trend_rows = grid::level(state.dynamics, grid::kTrendSize) > 0 ? common_rows_ : 0;
    filter.rows_seen = rows_seen_;
    filter.gains.resize(gains_.size());
    filter.volume = volume[lane];
    for (int row = 0; row < problem_.row_count(); ++row) {
        const Gains<Lanes>& all = gains_[row];
        Gains<float>& one = filter.gains[row];
        one.keep = all.keep[lane], one.gain = all.gain[lane];
        one.to_level = all.to_level[lane], one.scale = std::sqrt(all.scale[lane]);
        if (row >= filter.trend_rows) continue;
        one.turn = {all.turn.trend[lane], all.turn.cross[lane], all.turn.slope[lane]};
        one.to_trend = all.to_trend[lane], one.to_slope = all.to_slope[lane];
    }
}

}  // namespace genetide::network
