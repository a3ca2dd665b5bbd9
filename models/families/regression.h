#pragma once

#include <string>

#include "models/families/observations.h"

namespace perfcal {

using SizeNames = std::vector<std::string>;

/// A fitted member of a family of models. It answers within the range of its observations.
class Regression {
public:
    virtual ~Regression() = default;

    virtual std::vector<double> log_times(const std::vector<Location>& locations) const = 0;

    /// The time in microseconds, for people to read.
    virtual std::string formula(const SizeNames& names) const = 0;

    /// The volumes at which it bends or jumps.
    virtual std::vector<double> corners() const { return {}; }
};

/// One whose answer at each place is quick by itself.
class SimpleRegression : public Regression {
public:
    virtual double log_time(const Location& at) const = 0;

    std::vector<double> log_times(const std::vector<Location>& locations) const final {
        std::vector<double> result;
        for (const auto& at : locations) result.push_back(log_time(at));
        return result;
    }
};

/// "n^3", "m*n*k" or "(m*n*k)^0.8"
std::string power_of_volume(const SizeNames& names, double exponent);

}  // namespace perfcal
