#include "engine/budget.h"

#include "engine/series.h"

namespace perfcal::engine {

double closing_s(double budget_s) {
    return std::min(0.2 + 0.015 * budget_s, 3.0);
}

double waiting_s(double budget_s) {
    return std::min(0.05 * budget_s, 5.0);
}

double weight_by_speed(double share_of_best_rate) {
    constexpr double least = 0.02;
    return std::max(std::pow(share_of_best_rate, 2.0 / 3), least);
}

double Demand::seconds_at(double price) const {
    if (gain < price * seconds) return 0;
    const double cells = 1 + std::min(earlier + 1, 1e9) * (std::pow(gain / (price * seconds), 1 / decay) - 1);
    return seconds * std::min(cells, most);
}

double price_of_time(std::vector<Demand> demands, double seconds) {
    std::erase_if(demands, [&](const Demand& each) { return !(each.seconds <= seconds); });
    const auto fits = [&](double price) {
        double total = 0;
        for (const Demand& each : demands) total += each.seconds_at(price);
        return total <= seconds;
    };
    double low = 1e-9;
    double high = 1e5;
    if (fits(low)) return 0;
    while (high > 1.02 * low) {
        const double middle = std::sqrt(low * high);
        (fits(middle) ? high : low) = middle;
    }
    return high;
}

double weight_of(const std::vector<Series*>& all) {
    // An accelerator is used for larger sizes, whose data takes longer to make and check.
    constexpr double accelerator = 3;
    constexpr double implied_link = 0.25;  // it is measured only as far as placing needs
    double total = 0;
    for (const auto* series : all) {
        if (series->results.failure) continue;
        total += (series->implied_up_to ? implied_link : 1) *
                 (runs_on_host(series->device->identity) ? 1 : accelerator);
    }
    return total;
}

double round_s(double left_s, double weight, int most_rounds) {
    // Few series can spare time for the processes that a noisy machine needs.
    constexpr double ample_rounds = 24;
    const double rounds = std::clamp<double>(left_s / least_seconds(weight), fewest_rounds, ample_rounds);
    return left_s / std::min<double>(rounds, most_rounds);
}

Slice tuning_slice(double left_s, size_t variants) {
    constexpr double least_s = 4;
    const double seconds =
        left_s / std::clamp(std::floor(left_s / least_s), 1.0, static_cast<double>(variants));
    return {seconds, seconds >= least_s / 4};
}

}  // namespace perfcal::engine
