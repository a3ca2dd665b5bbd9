#include "engine/search/surrogate.h"

#include <cmath>

namespace perfcal::tune {
namespace {

using Eigen::ArrayXf;
using Eigen::ArrayXXf;
using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

// As shares of the targets' variance. The least keeps the factorisation sound.
constexpr float expected_noise = 0.01F;
constexpr float least_noise = 1e-3F;

constexpr float prior_deviation = 1.5F;  // of each logarithm
constexpr float learning_rate = 0.3F;

/// Matérn's, of order 3/2.
MatrixXf correlation(const ArrayXXf& distances) {
    return (1 + distances) * (-distances).exp();
}

}  // namespace

Surrogate::Surrogate(const ArrayXf& expected_weights) : expected_(expected_weights.size() + 1) {
    expected_ << expected_weights.log(), std::log(expected_noise);
    logs_ = expected_;
    momentum_ = steepness_ = ArrayXf::Zero(logs_.size());
}

ArrayXXf Surrogate::distances_to(const MatrixXf& features) const {
    const ArrayXf weights = logs_.exp();
    ArrayXXf sums = ArrayXXf::Zero(features_.rows(), features.rows());
    for (Index other = 0; other < features.rows(); ++other) {
        for (Index i = 0; i < features.cols(); ++i) {
            sums.col(other) +=
                weights[i] * (features_.col(i).array() - features(other, i)).square().min(1.0F);
        }
    }
    return (3 * sums).sqrt().min(20.0F);  // further would only lead to denormal numbers, which are slow
}

void Surrogate::solve(const ArrayXXf& distances) {
    MatrixXf covariance = correlation(distances);
    covariance.diagonal().array() += least_noise + std::exp(logs_[logs_.size() - 1]);
    factor_.compute(covariance);
    // Good configurations are tried in crowds, and a plain mean would take them for the usual ones.
    const VectorXf shares = factor_.solve(VectorXf::Ones(targets_.size()));
    level_ = shares.dot(targets_) / shares.sum();
    const VectorXf residuals = targets_.array() - level_;
    coefficients_ = factor_.solve(residuals);
    variance_ = std::max(1e-6F, coefficients_.dot(residuals) / static_cast<float>(targets_.size()));
}

/// One step of Adam up the logarithm of the posterior.
void Surrogate::learn(const ArrayXXf& distances) {
    const Index count = targets_.size();
    MatrixXf pull = -factor_.solve(MatrixXf::Identity(count, count));
    pull.noalias() += coefficients_ * (coefficients_ / variance_).transpose();
    const ArrayXXf by_distance = -1.5F * pull.array() * (-distances).exp();
    ArrayXf gradient = ArrayXf::Zero(logs_.size());
    for (Index row = 1; row < count; ++row) {
        for (Index i = 0; i < features_.cols(); ++i) {
            gradient[i] += (by_distance.col(row).head(row) *
                            (features_.col(i).head(row).array() - features_(row, i)).square().min(1.0F))
                               .sum();
        }
    }
    gradient[logs_.size() - 1] = pull.trace() / 2;
    gradient = gradient * logs_.exp() - (logs_ - expected_) / (prior_deviation * prior_deviation);
    if (!gradient.allFinite()) return;

    momentum_ += 0.4F * (gradient - momentum_);
    steepness_ += std::max(0.1F, 1 / static_cast<float>(++steps_)) * (gradient.square() - steepness_);
    logs_ += learning_rate * momentum_ / (steepness_.sqrt() + 0.1F);
}

void Surrogate::fit(MatrixXf features, VectorXf targets, int steps) {
    features_ = std::move(features);
    targets_ = std::move(targets);
    for (int step = 0;; ++step) {
        const ArrayXXf distances = distances_to(features_);
        solve(distances);
        if (step == steps) return;
        learn(distances);
    }
}

void Surrogate::assume(const MatrixXf& features) {
    MatrixXf all(features_.rows() + features.rows(), features_.cols());
    all << features_, features;
    VectorXf targets(all.rows());
    targets << targets_, means(features).matrix();
    fit(std::move(all), std::move(targets), 0);
}

ArrayXf Surrogate::means(const MatrixXf& features) const {
    return level_ + (correlation(distances_to(features)).transpose() * coefficients_).array();
}

Surrogate::Prediction Surrogate::predict(const MatrixXf& features) const {
    MatrixXf links = correlation(distances_to(features));
    Prediction prediction{level_ + (links.transpose() * coefficients_).array()};
    factor_.matrixL().solveInPlace(links);
    prediction.deviation =
        (variance_ * (1 - links.colwise().squaredNorm().transpose().array()).max(1e-6F)).sqrt();
    return prediction;
}

}  // namespace perfcal::tune
