#pragma once

#include <Eigen/Core>

#include "engine/search/space.h"

namespace perfcal::tune {

/// Turns a configuration into the features by which a model tells how alike two are: whether a tunable's
/// value is the same, its magnitude, its alignment, and the products of pairs, such as a group's threads.
/// Two values of a feature differ by their squared distance, or by 1 if that is more.
class Encoding {
public:
    explicit Encoding(const std::vector<Tunable>& tunables);

    /// A row for each candidate.
    Eigen::MatrixXf encode(std::span<const Candidate> candidates) const;

    /// How much each feature is expected to matter, before anything has been measured.
    Eigen::ArrayXf expected_weights() const;

private:
    /// A number for each of one tunable's values.
    struct Term {
        size_t tunable;
        Eigen::ArrayXf of_value;
    };

    /// The sum of its terms.
    struct Feature {
        std::vector<Term> terms;
        float weight;
    };

    /// Scales the feature to a range of 1, and drops it if it is constant.
    void add_scaled(std::vector<Term> terms, float weight);
    void add_alignment(size_t tunable, const Eigen::ArrayXd& numbers);
    void add_products(std::vector<Term> logarithms);

    std::vector<Feature> features_;
    size_t varying_ = 0;  ///< how many tunables have several values
};

}  // namespace perfcal::tune
