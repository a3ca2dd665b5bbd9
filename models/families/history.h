#pragma once

#include "models/families/regression.h"

namespace perfcal {

/// The observations, joined by straight lines of log time against log volume.
class History : public SimpleRegression {
public:
    explicit History(const Observations& observations);

    double log_time(const Location& at) const override;
    std::string formula(const SizeNames& names) const override;
    std::vector<double> corners() const override { return volumes_; }

private:
    std::vector<double> volumes_;
    std::vector<double> log_times_;
};

}  // namespace perfcal
