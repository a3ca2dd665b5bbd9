#include "core/measurement.h"

#include <algorithm>
#include <cmath>

#include "core/statistics.h"

namespace perfcal {

TimingSummary summarise(const Timing& timing) {
    std::vector<double> values;
    for (size_t i = 0; i < timing.samples_us.size(); ++i) {
        if (timing.tags.at(i) == 0) values.push_back(timing.samples_us[i]);
    }
    const bool in_doubt = values.size() < std::min<size_t>(3, (timing.samples_us.size() + 1) / 2);
    if (in_doubt) values.assign(timing.samples_us.begin(), timing.samples_us.end());
    const double typical = typical_time(values);
    if (timing.method != Method::imported) {
        const auto [low, high] = median_interval(values);
        return {typical, low, high, in_doubt};
    }
    // Each row is a measurement in its own right, and a new one would scatter as they do.
    for (double& value : values) value = std::log(value);
    const double width = std::exp(1.645 * robust_deviation(values));
    return {typical, typical / width, typical * width, in_doubt};
}

}  // namespace perfcal
