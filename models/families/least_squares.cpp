#include "models/families/least_squares.h"

#include <Eigen/Cholesky>
#include <utility>

namespace perfcal {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr double knee = 0.1;
constexpr int most_reweightings = 16;

ArrayXd weights_of(const ArrayXd& errors) {
    return (errors.abs() / knee).max(1).inverse();
}

ArrayXd log_times_of(const Observations& observations) {
    ArrayXd result(observations.size());
    std::ranges::transform(observations.all, result.begin(), &Observation::log_time);
    return result;
}

/// Lawson and Hanson's active-set method, on the normal equations.
VectorXd solve_non_negative(const MatrixXd& gram, const VectorXd& target) {
    VectorXd solution = VectorXd::Zero(target.size());
    for (Index step = 0; step < 3 * target.size(); ++step) {
        Index entering = 0;
        const VectorXd descent = (solution.array() > 0).select(0, target - gram * solution);
        if (descent.maxCoeff(&entering) <= 1e-9 * target.maxCoeff()) break;
        solution[entering] = 1e-300;
        for (double reach = 0; reach < 1;) {
            const VectorXd is_free = (solution.array() > 0).cast<double>();
            MatrixXd system = is_free.asDiagonal() * gram * is_free.asDiagonal();
            system.diagonal() = gram.diagonal();
            const VectorXd best = system.llt().solve(is_free.cwiseProduct(target));
            Index leaving = 0;
            const ArrayXd limits = (best.array() < 0).select(solution.array() / (solution - best).array(), 1);
            reach = limits.minCoeff(&leaving);
            solution += reach * (best - solution);
            if (reach < 1) solution[leaving] = 0;
        }
    }
    return solution;
}

}  // namespace

Combination fit_combination(const std::vector<std::vector<double>>& columns,
                            const Observations& observations) {
    const ArrayXd log_times = log_times_of(observations);
    MatrixXd design(log_times.size(), std::ssize(columns));
    for (Index column = 0; column < design.cols(); ++column) {
        design.col(column) = VectorXd::Map(columns[static_cast<size_t>(column)].data(), design.rows());
    }

    // Gauss-Newton on the logarithm. The first step starts from the times themselves.
    VectorXd coefficients;
    ArrayXd fitted = log_times.exp();
    ArrayXd errors = ArrayXd::Zero(log_times.size());
    for (int step = 0; step < most_reweightings; ++step) {
        const ArrayXd roots = weights_of(errors).sqrt();
        MatrixXd scaled = (roots / fitted).matrix().asDiagonal() * design;
        const VectorXd scales = scaled.colwise().maxCoeff().cwiseInverse();
        scaled *= scales.asDiagonal();
        MatrixXd gram = scaled.transpose() * scaled;
        gram.diagonal() *= 1 + 1e-7;  // columns that the data cannot tell apart share the time
        const VectorXd target = roots * (1 + errors.max(-0.7).min(2));
        coefficients = solve_non_negative(gram, scaled.transpose() * target).cwiseProduct(scales);

        fitted = design * coefficients;
        const ArrayXd before = std::exchange(errors, log_times - fitted.log());
        if ((errors - before).abs().maxCoeff() < 2e-3) break;
    }
    const ArrayXd small = errors.abs().min(knee);
    return {{coefficients.begin(), coefficients.end()}, (small * (errors.abs() - small / 2)).mean()};
}

Line fit_line(const Observations& observations) {
    const ArrayXd y = log_times_of(observations);
    ArrayXd x(y.size());
    std::ranges::transform(observations.all, x.begin(), &Observation::log_volume);
    Line line;
    ArrayXd weights = ArrayXd::Ones(y.size());
    for (int step = 0; step < most_reweightings; ++step) {
        weights /= weights.sum();
        const double middle = (weights * x).sum();
        const double variance = (weights * (x - middle).square()).sum();
        line.slope = variance > 1e-12 ? (weights * (x - middle) * y).sum() / variance : 0;
        line.intercept = (weights * y).sum() - line.slope * middle;
        weights = weights_of(y - line.intercept - line.slope * x);
    }
    return line;
}

}  // namespace perfcal
