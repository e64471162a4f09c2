// Missing values. Each is a direction in working coordinates along which its gene is free to
// slide, so summing it out is projecting that direction out of the gene and of every mean.
#pragma once

#include "mixture.hpp"

namespace genetide::cluster {

/// What all genes with gaps need in one sweep. Columns past the last point are zero.
struct GapGeometry {
    GapGeometry(const Chain& chain, const Mixture& mixture);

    Eigen::MatrixXd gram;        ///< products of the points' directions
    Eigen::MatrixXf directions;  ///< dims x points
    Eigen::MatrixXf shadows;     ///< clusters x points: mean times direction
};

/// The gaps of a block of genes. A gene with fewer than the others has idle ones, of no direction.
class GappedBlock {
public:
    GappedBlock(Chain& chain, const Mixture& mixture, const GapGeometry& geometry, Scorer& scorer);

    /// Scores a block by its observed values.
    void score(int block);

    /// The log of the factor that summing out leaves in each gene's density.
    const Lanes& log_volume() const { return log_volume_; }

    /// Draws the missing values, given the genes' labels.
    void redraw(Random& random, Eigen::MatrixX2d& moments);

private:
    using Wide = Eigen::Array<double, kLanes, 1>;

    void list_gaps();
    void factorise();
    void project();
    void move_genes(Eigen::MatrixX2d& moments);
    /// Lays the columns of `table` for each gene's gap side by side.
    void look_up(const Eigen::MatrixXf& table, int gap, Lanes* rows) const;

    static int entry(int row, int column) { return row * (row + 1) / 2 + column; }
    int count() const { return static_cast<int>(points_.size()); }
    Lanes* means_along(int gap) { return &means_along_[gap * geometry_.shadows.rows()]; }
    Lanes* direction(int gap) { return &directions_[gap * chain_.dims()]; }

    Chain& chain_;
    const Mixture& mixture_;
    const GapGeometry& geometry_;
    Scorer& scorer_;

    int block_ = 0, used_ = 0;
    Lanes dims_, log_volume_;
    std::vector<std::array<int, kLanes>> points_;
    std::vector<Wide> exact_factor_;
    std::vector<Lanes> factor_;  ///< Cholesky, of the gaps' Gram matrix; the diagonal is inverted
    std::vector<Lanes> directions_;
    std::vector<Lanes> genes_along_, means_along_;  ///< the orthonormal directions
    std::vector<Lanes> lengths_, shifts_, jitters_;
};

}  // namespace genetide::cluster
