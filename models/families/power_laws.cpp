#include "models/families/power_laws.h"

#include <fmt/format.h>

#include <boost/math/tools/minima.hpp>

namespace perfcal {

PowerLaw::PowerLaw(const Observations& observations) : line_(fit_line(observations.thinned(1000))) {}

double PowerLaw::log_time(const Location& at) const {
    return line_.intercept + line_.slope * std::log(volume_at(at));
}

std::string PowerLaw::formula(const SizeNames& names) const {
    return fmt::format("{:.4g}*{}", std::exp(line_.intercept), power_of_volume(names, line_.slope));
}

OffsetPowerLaw::OffsetPowerLaw(const Observations& observations)
    : top_volume_(volume_at(observations.all.back().at)) {
    const Observations some = observations.thinned(200);
    const auto fit_with = [&](double exponent) {
        std::vector<std::vector<double>> columns{std::vector(some.size(), 1.0), {}};
        for (const auto& each : some.all)
            columns[1].push_back(std::pow(volume_at(each.at) / top_volume_, exponent));
        return fit_combination(columns, some);
    };
    const auto loss = [&](double exponent) { return fit_with(exponent).loss; };
    exponent_ = boost::math::tools::brent_find_minima(loss, 0.1, 4.5, 12).first;
    const Combination best = fit_with(exponent_);
    offset_ = best.coefficients[0];
    at_top_ = best.coefficients[1];
}

double OffsetPowerLaw::log_time(const Location& at) const {
    return std::log(offset_ + at_top_ * std::pow(volume_at(at) / top_volume_, exponent_));
}

std::string OffsetPowerLaw::formula(const SizeNames& names) const {
    return fmt::format("{:.4g} + {:.4g}*{}", offset_, factor(), power_of_volume(names, exponent_));
}

}  // namespace perfcal
