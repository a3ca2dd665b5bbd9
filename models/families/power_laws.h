#pragma once

#include "models/families/least_squares.h"
#include "models/families/regression.h"

namespace perfcal {

/// a * volume^b
class PowerLaw : public SimpleRegression {
public:
    explicit PowerLaw(const Observations& observations);

    double log_time(const Location& at) const override;
    std::string formula(const SizeNames& names) const override;

    double exponent() const { return line_.slope; }

private:
    Line line_;
};

/// a * volume^b + c
class OffsetPowerLaw : public SimpleRegression {
public:
    explicit OffsetPowerLaw(const Observations& observations);

    double log_time(const Location& at) const override;
    std::string formula(const SizeNames& names) const override;

    double factor() const { return at_top_ / std::pow(top_volume_, exponent_); }
    double exponent() const { return exponent_; }
    double offset() const { return offset_; }

private:
    double top_volume_;  ///< volumes are measured against this one, so that no power overflows
    double offset_ = 0;
    double at_top_ = 0;
    double exponent_ = 1;
};

}  // namespace perfcal
