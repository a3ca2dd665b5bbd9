#include "core/measurement.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/statistics.h"

namespace perfcal {

std::vector<std::pair<std::string, std::string>> describe_tags(uint8_t tags) {
    constexpr std::array<std::pair<const char*, const char*>, 5> all{{
        {"throttled", "power or heat held the clocks down"},
        {"preempted", "the system gave the measuring core to another program"},
        {"shared", "another program was using the device"},
        {"cpu_quota", "the job was stopped by its CPU quota"},
        {"timer", "the device's event timer disagrees with the host's clock"},
    }};
    std::vector<std::pair<std::string, std::string>> found;
    for (size_t bit = 0; bit < all.size(); ++bit) {
        if ((tags >> bit & 1) != 0) found.emplace_back(all.at(bit));
    }
    return found;
}

TimingSummary summarise(const Timing& timing) {
    std::vector<double> values;
    for (size_t i = 0; i < timing.samples_us.size(); ++i) {
        if (timing.tags.at(i) == 0) values.push_back(timing.samples_us[i]);
    }
    const bool in_doubt = values.size() < std::min<size_t>(3, (timing.samples_us.size() + 1) / 2);
    if (in_doubt) values.assign(timing.samples_us.begin(), timing.samples_us.end());
    const uint8_t doubts =
        in_doubt ? std::reduce(timing.tags.begin(), timing.tags.end(), 0, std::bit_or{}) : 0;
    const double typical = typical_time(values);
    if (timing.method != Method::imported) {
        const auto [low, high] = median_interval(values);
        return {typical, low, high, doubts};
    }
    // Each row is a measurement in its own right, and a new one would scatter as they do.
    for (double& value : values) value = std::log(value);
    const double width = std::exp(1.645 * robust_deviation(values));
    return {typical, typical / width, typical * width, doubts};
}

}  // namespace perfcal
