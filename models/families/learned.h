#pragma once

#include "models/families/gaussian_process.h"
#include "models/families/trend.h"

namespace perfcal {

/// A trend, times what Gaussian processes learn that it misses: bends, steps, alignment, padding and waves.
///
/// Many observations are split among local processes, so that the cost grows only linearly.
class Learned : public Regression {
public:
    explicit Learned(const Observations& observations);

    std::vector<double> log_times(const std::vector<Location>& locations) const override;
    std::string formula(const SizeNames& names) const override;
    std::vector<double> corners() const override { return corners_; }

    // A log time is the smooth part, plus each feature's value times its coefficient.

    std::vector<double> smooth_at(const std::vector<Location>& locations) const;
    const std::vector<Feature>& features() const { return features_; }

    /// For each location, each feature's.
    std::vector<double> coefficients_at(const std::vector<Location>& locations) const;

    const Trend& trend() const { return trend_; }

    /// For each observation, its log time less what the others predict.
    const std::vector<double>& held_out_errors() const { return held_out_errors_; }

private:
    struct LocalProcess {
        Box region;  ///< above `low`, and up to `high`
        GaussianProcess process;
    };

    /// Asks each process about the locations in its region, for `width` values each.
    std::vector<double> ask_local_processes(
        const std::vector<Location>& locations, size_t width,
        std::vector<double> (GaussianProcess::*ask)(const std::vector<Location>&) const) const;

    Trend trend_;
    std::vector<Feature> features_;
    std::vector<LocalProcess> local_processes_;
    std::vector<double> corners_;
    std::vector<double> held_out_errors_;
};

}  // namespace perfcal
