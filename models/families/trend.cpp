#include "models/families/trend.h"

namespace perfcal {
namespace {

constexpr size_t most_cliffs = 12;  // more are a pattern or noise, which is the process's to learn

double jumps_before(const std::vector<Cliff>& cliffs, const Location& at) {
    double sum = 0;
    for (const auto& cliff : cliffs) sum += cliff.jump * cliff.progress(at[0]);
    return sum;
}

Observations levelled(Observations observations, const std::vector<Cliff>& cliffs) {
    for (auto& each : observations.all) each.log_time -= jumps_before(cliffs, each.at);
    return observations;
}

std::vector<Cliff> highest(std::vector<Cliff> cliffs) {
    std::ranges::stable_sort(cliffs, std::greater{}, [](const Cliff& cliff) { return std::abs(cliff.jump); });
    cliffs.resize(std::min(cliffs.size(), most_cliffs));
    return cliffs;
}

}  // namespace

Trend::Trend(const Observations& observations)
    : cliffs(highest(find_cliffs(observations))), polynomial(levelled(observations, cliffs)) {}

double Trend::log_time(const Location& at) const {
    return polynomial.log_time(at) + jumps_before(cliffs, at);
}

Observations Trend::residuals(Observations observations) const {
    for (auto& each : observations.all) each.log_time -= log_time(each.at);
    return observations;
}

}  // namespace perfcal
