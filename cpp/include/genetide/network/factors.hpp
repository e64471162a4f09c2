// Hidden factors: unmeasured causes that move many genes at the same time point. The errors in
// the measured levels of leaders are drawn in the same way.
#pragma once

#include <vector>

#include "genetide/network/target.hpp"

namespace genetide::network {

/// The rows of a track whose factor values one sweep redraws: at most sixteen, so that the cost is
/// linear in the length of a series.
struct Window {
    int track_begin, begin, end, track_end;
};
std::vector<Window> draw_windows(const Problem& problem, Random& random);

/// The targets' log likelihood as a quadratic in changes to the factors within the windows.
class FactorEvidence {
public:
    /// With `errors`, the leaders' errors take the place of the factors.
    void reset(const Problem& problem, bool errors, const std::vector<Window>& windows);
    /// Adds the target that `sampler` visited last.
    void add(TargetSampler& sampler);
    void add(const FactorEvidence& other);

    /// Redraws each factor in turn, together with how smooth it is. Uses up the evidence.
    void draw(Table& factors, Random& random);

private:
    using Square = Eigen::Matrix<float, kLanes, kLanes>;
    /// By window; zeroed on first use, as most pairs of factors share no target.
    std::vector<Square>& curvature(int factor, int other);

    const Problem* problem_ = nullptr;
    bool errors_ = false;
    int factors_ = 0;
    const std::vector<Window>* windows_ = nullptr;
    std::vector<std::vector<Square>> curvatures_;
    std::vector<Lanes> slopes_;  ///< Factors x windows.
    std::vector<Lanes> whitened_, triangles_;
};

}  // namespace genetide::network
