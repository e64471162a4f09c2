// The moves that change the number of clusters. The weights are summed out, and clusters have no
// order, so the target is
//
//     Poisson(K) K! / empty! * Gamma(K a) / Gamma(K a + N) * product of Gamma(a + n_k) / Gamma(a)
//
// times the prior and the likelihood of each cluster's mean and variance.
#include <array>

#include "allocation.hpp"
#include "partners.hpp"

namespace genetide::cluster {
namespace {

class Jumper {
public:
    explicit Jumper(Chain& chain) : chain_(chain), random_(chain.random(Stream::jumps)) {}

    void birth_or_death() {
        list([](const Cluster& cluster) { return cluster.genes.empty(); });
        if (random_.below(2) == 0) {
            if (random_.accept(log_growth(chain_.size()) - std::log(listed() + 1.0))) {
                chain_.clusters.push_back(draw_from_prior(chain_, random_));
            }
        } else if (listed() > 0 &&
                   random_.accept(std::log(listed()) - log_growth(chain_.size() - 1))) {
            remove(list_[random_.below(listed())]);
        }
    }

    // Picking clusters rather than genes gives the small ones, which come and go, their turn.
    void split_or_merge() {
        list([](const Cluster& cluster) { return !cluster.genes.empty(); });
        const int picked = list_[random_.below(listed())];
        random_.below(2) == 0 ? split(picked) : merge(picked);
    }

    bool relabelled() const { return relabelled_; }

private:
    void split(int index) {
        const std::size_t size = chain_.clusters[index].genes.size();
        if (size < 2 || !affordable(size)) return;
        genes_ = chain_.clusters[index].genes;
        sides_.resize(genes_.size());
        shuffle_from(0);
        pack_.gather(chain_.points, chain_.noise, genes_);
        const Proposal whole(chain_, pack_);
        double log_ratio = -log_evidence(pack_, whole, chain_.clusters[index]);
        log_ratio -= Allocation{chain_, pack_, genes_, whole}.draw(sides_, random_);

        for (Cluster& part : parts_) part.genes.clear();
        for (std::size_t i = 0; i < genes_.size(); ++i)
            parts_[sides_[i]].genes.push_back(genes_[i]);
        for (Cluster& part : parts_) {
            pack_.gather(chain_.points, chain_.noise, part.genes);
            const Proposal proposal(chain_, pack_);
            proposal.draw(part, random_);
            log_ratio += log_evidence(pack_, proposal, part);
        }
        const double partner = partners_of(parts_[0], index).chance_instead(index, parts_[1]);
        log_ratio += log_split_odds(parts_[0], parts_[1], chain_.size(), listed(), partner);
        if (!random_.accept(log_ratio)) return;
        chain_.clusters[index] = parts_[0];
        chain_.clusters.push_back(parts_[1]);
        relabelled_ = true;
    }

    void merge(int index) {
        if (listed() < 2) return;
        const Cluster& first = chain_.clusters[index];
        const Partners partners = partners_of(first, index);
        const int other = partners.draw(random_);
        const Cluster& second = chain_.clusters[other];
        if (!affordable(first.genes.size() + second.genes.size())) return;

        double log_ratio =
            -log_split_odds(first, second, chain_.size() - 1, listed() - 1, partners.chance(other));
        for (const Cluster* part : {&first, &second}) {
            pack_.gather(chain_.points, chain_.noise, part->genes);
            log_ratio -= log_evidence(pack_, Proposal(chain_, pack_), *part);
        }
        interleave(first.genes, second.genes);
        pack_.gather(chain_.points, chain_.noise, genes_);
        const Proposal whole(chain_, pack_);
        Cluster& merged = parts_[0];
        whole.draw(merged, random_);
        log_ratio += log_evidence(pack_, whole, merged);

        const double needed = std::log(random_.uniform()) - log_ratio;
        if (Allocation{chain_, pack_, genes_, whole}.log_probability(sides_, needed) > needed) {
            merged.genes = genes_;
            chain_.clusters[index] = merged;
            remove(other);
        }
    }

    /// Moves on many genes are tried less often, so that few clusters make a sweep no dearer.
    bool affordable(std::size_t genes) {
        return random_.uniform() * static_cast<double>(genes) < 50 + chain_.genes() / 20.0;
    }

    /// The log ratio of the target with one more cluster to that with `clusters`, but for the
    /// factors of single clusters and the count of empty ones.
    double log_growth(int clusters) const {
        if (clusters >= kMostClusters) return -std::numeric_limits<double>::infinity();
        const double each = chain_.prior.concentration;
        const double all = clusters * each;
        return std::log(chain_.prior.expected_clusters) + std::lgamma(all + each) -
               std::lgamma(all) + std::lgamma(all + chain_.genes()) -
               std::lgamma(all + each + chain_.genes());
    }

    /// For a split from `clusters`, of which `occupied` have genes: the ratio of the priors on the
    /// partitions, times that of the chances to pick these clusters and their two founding genes.
    double log_split_odds(const Cluster& first, const Cluster& second, int clusters, int occupied,
                          double partner) const {
        const double each = chain_.prior.concentration;
        const auto left = static_cast<double>(first.genes.size());
        const auto right = static_cast<double>(second.genes.size());
        const double both = left + right;
        const double pick_merge = partner / ((occupied + 1) * left * right);
        const double pick_split = 1 / (occupied * both * (both - 1));
        return log_growth(clusters) + std::lgamma(each + left) + std::lgamma(each + right) -
               std::lgamma(each + both) - std::lgamma(each) + std::log(pick_merge / pick_split);
    }

    double log_evidence(Pack& pack, const Proposal& proposal, const Cluster& cluster) const {
        return log_joint(chain_, pack, cluster) - proposal.log_density(cluster);
    }

    Partners partners_of(const Cluster& cluster, int skipped) const {
        return {chain_, cluster,
                [&](int k) { return k != skipped && !chain_.clusters[k].genes.empty(); }};
    }

    /// Puts a random gene of each cluster first, and the others after them in random order.
    void interleave(const std::vector<int>& first, const std::vector<int>& second) {
        genes_ = first;
        genes_.insert(genes_.end(), second.begin(), second.end());
        sides_.assign(first.size(), 0);
        sides_.resize(genes_.size(), 1);
        const int left = static_cast<int>(first.size());
        exchange(0, random_.below(left));
        exchange(1, left + random_.below(static_cast<int>(second.size())));
        shuffle_from(2);
    }

    void shuffle_from(int begin) {
        const int count = static_cast<int>(genes_.size());
        for (int i = begin; i + 1 < count; ++i) exchange(i, i + random_.below(count - i));
    }

    void exchange(int i, int j) {
        std::swap(genes_[i], genes_[j]);
        std::swap(sides_[i], sides_[j]);
    }

    template <class Wanted>
    void list(Wanted wanted) {
        list_.clear();
        for (int index = 0; index < chain_.size(); ++index) {
            if (wanted(chain_.clusters[index])) list_.push_back(index);
        }
    }
    int listed() const { return static_cast<int>(list_.size()); }

    void remove(int index) {
        chain_.clusters.erase(chain_.clusters.begin() + index);
        relabelled_ = true;
    }

    Chain& chain_;
    Random random_;
    bool relabelled_ = false;
    Pack& pack_ = chain_.scratch[0];
    std::vector<int> list_, genes_;
    std::vector<char> sides_;
    std::array<Cluster, 2> parts_;
};

}  // namespace

void jump(Chain& chain) {
    Jumper jumper(chain);
    for (int i = 0; i < chain.problem.moves.births; ++i) jumper.birth_or_death();
    for (int i = 0; i < chain.problem.moves.splits; ++i) jumper.split_or_merge();
    if (jumper.relabelled()) chain.label_members();
}

}  // namespace genetide::cluster
