// The data and the state of the spike-and-slab network model. docs/network-model.md has the maths.
#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace genetide::network {

using Table = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The most parents that a target may have, treatments and hidden factors included.
constexpr int kSlots = 8;
constexpr int kMostFactors = 14;
/// Listed edges fall into classes by their weight. Class 0 holds the edges that are not listed.
constexpr int kPriorClasses = 5;

/// Candidate parents are numbered kind by kind, in this order.
enum Kind { kFactor, kInput, kGene, kKinds };
/// Inputs share a slab and so do genes. Each factor has its own, so that it can do all that a hub
/// can.
constexpr int kSlabs = kKinds + kMostFactors;

/// In place of a step: a track starts here, or repeats its last time with another set of series.
constexpr int kStarts = -1, kResumes = -2;

/// One time point of one track. A track is the mean course of a condition, or the contrast of one
/// paired series with the others. Its rows are adjacent and in the order of time.
struct Row {
    std::int32_t step;    ///< Index into Problem::steps, kStarts or kResumes.
    std::int32_t common;  ///< 1 in a mean course and 0 in a contrast, where trends cancel.
    float process;        ///< Variance of the noise that the gene carries on, relative to a series.
    float sampling;       ///< Variance of the noise that it does not, relative to a sample.
};

struct ListedEdge {
    std::int32_t target;
    std::int32_t candidate;
    std::int32_t weight_class;
};

struct Problem {
    std::vector<Row> rows;
    Eigen::VectorXf steps;  ///< The distinct time steps, in units of the typical one.
    float duration = 1;     ///< Of the longest track, in the same unit.

    int factors = 0;
    int inputs = 0;
    Eigen::MatrixXf drives;  ///< Rows x (inputs, then regulators): their levels before each step.
    Eigen::MatrixXf smoothing;  ///< What full smoothing over time adds to `drives`.

    Table responses;  ///< Targets x rows: centred log levels, with gaps filled.
    Table counting;   ///< Targets x rows: relative variance of counting; inf in gaps.
    Eigen::VectorXf expected_noise;  ///< By target: the variance that its own past leaves.
    Eigen::VectorXi own;             ///< By target: its number as a candidate, or -1.
    std::vector<ListedEdge> listed;  ///< Sorted by target.
    /// Regulators that compete with the factors from the start. Their true level may differ from
    /// the measured one, for otherwise a factor would fit a large module better than they can.
    Eigen::VectorXi leaders;
    Eigen::VectorXf leader_spreads;  ///< The most that it may differ, as that of one sample.
    /// Whether to use `HubSampler`, which keeps every target's regression in memory.
    bool moves_hubs = true;
    /// Otherwise, about how many regulators a `Shortlist` has. With 0, each visit weighs them all.
    int shortlist = 0;

    int row_count() const { return static_cast<int>(rows.size()); }
    /// Mean courses come before all contrasts.
    int common_rows() const {
        return static_cast<int>(std::ranges::partition_point(rows, &Row::common) - rows.begin());
    }
    int targets() const { return static_cast<int>(responses.rows()); }
    int candidates() const { return factors + static_cast<int>(drives.cols()); }
    int hidden() const { return factors + static_cast<int>(leaders.size()); }
    int first_of(int kind) const {
        return std::array{0, factors, factors + inputs, candidates()}[kind];
    }
    int count_of(int kind) const { return first_of(kind + 1) - first_of(kind); }
    Kind kind_of(int candidate) const {
        return candidate < factors ? kFactor : candidate < factors + inputs ? kInput : kGene;
    }

    int slab_of(int candidate) const {
        return candidate < factors ? kKinds + candidate : kind_of(candidate);
    }

    /// Throws std::invalid_argument unless sizes and indices agree.
    void check() const;
};

/// A target's dynamics lie on a grid. Its four indices share one number, so that a set of bit
/// flips picks out a block of the grid for a Gibbs step.
namespace grid {
enum Axis { kPersistence, kCarried, kTrendSize, kTrendShape, kAxes };
constexpr std::array<int, kAxes> kShift{0, 3, 5, 8};
constexpr std::array<int, kAxes> kLevels{8, 4, 8, 8};
constexpr int kMostLevels = 8, kPoints = 1 << 11;
/// From this level on, a trend is a damped oscillator; below it, an Ornstein-Uhlenbeck process.
constexpr int kFirstSmoothShape = 4;
constexpr int level(unsigned point, int axis) {
    return static_cast<int>(point >> kShift[axis]) & (kLevels[axis] - 1);
}

constexpr std::array<std::array<float, kMostLevels>, kAxes> kValues{{
    {0.01f, 0.12f, 0.27f, 0.42f, 0.57f, 0.71f, 0.84f, 0.95f},  // share left after a typical step
    {0.02f, 0.3f, 0.7f, 0.98f},                          // share of the noise that is carried on
    {0, 0.03f, 0.12f, 0.5f, 2, 8, 32, 128},              // the trend's variance over the noise's
    {0.005f, 0.12f, 0.4f, 2, 0.05f, 0.1f, 0.17f, 0.3f},  // its time scale over the duration
}};
constexpr float value(unsigned point, int axis) { return kValues[axis][level(point, axis)]; }
}  // namespace grid

struct TargetState {
    std::array<std::int16_t, kSlots> slots;  ///< Candidates, or -1 where empty.
    std::uint16_t represses;  ///< A bit for each slot: which half of the slab its effect is from.
    std::uint16_t dynamics;   ///< A point of the grid.
    float noise;  ///< Geometric mean of the variances of the one-step prediction errors.
};

/// What the targets learn together.
struct Hyperparameters {
    /// An effect is normal around plus or minus `slab_mean`. A slab centred on zero would count
    /// effects too small to see as edges, and credit a hub with targets that it does not move.
    std::array<float, kSlabs> slab_mean, slab_variance;
    std::array<float, kKinds> mean_odds;  ///< Of an edge, over the candidates.
    std::array<float, kKinds> evenness;   ///< Gamma shape of the candidates' odds; small with hubs.
    std::array<float, kPriorClasses> boost;  ///< Multiplies the odds of a listed edge.
    std::array<float, std::size_t{grid::kAxes} * grid::kMostLevels>
        log_shares;     ///< Of grid levels.
    float list_power;   ///< A regulator's mean odds go with (1 + its listed edges) to this power.
    float noise_share;  ///< The typical noise over Problem::expected_noise.
    float smoothing;    ///< From 0 to 1.
};

/// A candidate's odds as drawn, and their expectation given the edges of all other targets: for a
/// target that it does not drive, and for one that it does.
enum Odds { kDrawn, kExpected, kExpectedOfParent, kOddsRows };

/// One draw. With a seed and a sweep number, it is all that a chain needs to go on.
struct State {
    std::vector<TargetState> targets;
    Hyperparameters hyper;
    Table log_odds;  ///< `Odds` x candidates.
    Table factors;   ///< Factors, then the leaders' errors in units of their spread, x rows.
};

namespace prior {
/// Rows' worth of belief in the typical noise. With none, a few parents fit a short series exactly.
constexpr double kNoiseBelief = 6;
/// Wide, since Python scales the data so that genes have a mean variance of 1.
constexpr float kInterceptVariance = 4;
}  // namespace prior

}  // namespace genetide::network
