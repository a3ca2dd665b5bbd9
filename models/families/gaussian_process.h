#pragma once

#include <memory>

#include "models/families/covariance.h"

namespace perfcal {

/// Predicts how far log times lie from a trend. Its cost grows with the cube of the number of observations.
class GaussianProcess {
public:
    /// Starts from weak, equal amplitudes. In `residuals`, each `log_time` is a distance from the trend.
    GaussianProcess(Covariance covariance, const Observations& residuals);

    /// Starts from what `teacher` has learnt of other observations.
    GaussianProcess(const GaussianProcess& teacher, const Observations& residuals);

    GaussianProcess(GaussianProcess&& other) noexcept;
    ~GaussianProcess();

    /// Moves each part's amplitude towards the most probable, and gives outliers noise of their own.
    void learn(int steps);

    void add_features(const std::vector<Feature>& features);

    /// Drops the features that explain nothing, and the weakest of the rest until `most` are left.
    void keep_features(size_t most);

    /// Frees what only learning and the methods below `coefficients_at` need.
    void finish();

    const Covariance& covariance() const;

    /// The prediction without the features.
    std::vector<double> smooth_at(const std::vector<Location>& locations) const;

    /// For each location, each feature's coefficient.
    std::vector<double> coefficients_at(const std::vector<Location>& locations) const;

    /// How an observation compares with the prediction that the others give for it.
    struct LeaveOneOut {
        double error = 0;
        double variance = 0;  ///< that the process expected of it
    };
    std::vector<LeaveOneOut> leave_one_out() const;

    /// Each observation's error when neither the prediction nor the amplitudes have seen it.
    std::vector<double> held_out_errors(int steps) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Searches what a process has failed to explain for the sawtooth of tiles dealt to a fixed number of units,
/// such as a GPU's multiprocessors. Returns the features of the best such number; none if chance would do as
/// well.
std::vector<Feature> find_waves(const Observations& observations,
                                std::vector<GaussianProcess::LeaveOneOut> leave_one_out);

}  // namespace perfcal
