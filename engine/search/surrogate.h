#pragma once

#include <Eigen/Cholesky>

namespace perfcal::tune {

/// A Gaussian process over encoded configurations, which learns how much each feature matters. It works in
/// single precision, which is twice as quick and ample for ranking candidates.
class Surrogate {
public:
    explicit Surrogate(const Eigen::ArrayXf& expected_weights);

    /// Replaces the observations: a row of features and a target for each. The weights move `steps` steps
    /// from where they were towards the most probable, so that learning is spread over the search.
    void fit(Eigen::MatrixXf features, Eigen::VectorXf targets, int steps);

    /// Adds observations that turn out as predicted. That changes no mean, and removes the doubt near them.
    void assume(const Eigen::MatrixXf& features);

    struct Prediction {
        Eigen::ArrayXf mean;
        Eigen::ArrayXf deviation;
    };

    Prediction predict(const Eigen::MatrixXf& features) const;

    /// The same means, more cheaply.
    Eigen::ArrayXf means(const Eigen::MatrixXf& features) const;

private:
    /// Weighted, from each observation (a row) to each of `features` (a column).
    Eigen::ArrayXXf distances_to(const Eigen::MatrixXf& features) const;
    void solve(const Eigen::ArrayXXf& distances);
    void learn(const Eigen::ArrayXXf& distances);

    Eigen::ArrayXf expected_;  ///< the logarithms of each feature's weight, then of the noise's variance
    Eigen::ArrayXf logs_;
    Eigen::ArrayXf momentum_;
    Eigen::ArrayXf steepness_;  ///< the running mean of the squared gradient
    int steps_ = 0;

    Eigen::MatrixXf features_;
    Eigen::VectorXf targets_;
    Eigen::LLT<Eigen::MatrixXf> factor_;
    Eigen::VectorXf coefficients_;
    float level_ = 0;
    float variance_ = 1;
};

}  // namespace perfcal::tune
