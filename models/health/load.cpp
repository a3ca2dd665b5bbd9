#include <fmt/format.h>

#include <algorithm>

#include "core/statistics.h"
#include "models/health/state.h"

namespace perfcal {
namespace {

using Readings = std::vector<LoadReading>;

// A card that is below its power cap has no reason to slow down.
constexpr double least_share_below_cap = 0.85;

// At the cap, a sound card's clock falls at once, by up to half on small ones. After that it loses only what
// heat costs in leakage.
constexpr double least_share_at_cap = 0.8;
constexpr double least_of_boost_at_cap = 0.4;

// A processor may run above its power limit for some seconds, and does not tell when that ends.
constexpr double least_share_without_sensors = 0.75;

template <class Value>
double median_reading(const Readings& readings, Value value) {
    std::vector<double> values;
    for (const auto& reading : readings) values.push_back(value(reading));
    return median(values);
}

double megahertz_of(const LoadReading& reading) {
    return reading.sensors.clock_mhz;
}

double usual_rate_of(const LoadReading& reading) {
    return reading.trial.usual_rate;
}

bool is_often(const Readings& readings, bool Sensors::*flag) {
    return 3 * std::ranges::count_if(readings, [&](const LoadReading& each) { return each.sensors.*flag; }) >=
           std::ssize(readings);
}

/// It names the cap as its reason, and draws that much. The watts are a mean, over the load's gaps too.
bool is_capped(const Readings& late) {
    return !is_often(late, &Sensors::is_hot) && !is_often(late, &Sensors::is_braked) &&
           std::ranges::any_of(late, [](const LoadReading& each) {
               const Sensors& sensors = each.sensors;
               return sensors.is_at_power_cap &&
                      (sensors.watts == 0 || sensors.watts >= 0.7 * sensors.power_cap_w);
           });
}

void explain_sag(HealthCheck& check, const Readings& late) {
    check.status = CheckStatus::low;
    if (is_often(late, &Sensors::is_hot)) {
        check.cause = fmt::format("it overheats under load, at {:.0f} C, and lowers its clock",
                                  late.back().sensors.celsius);
        check.next_step = "check the fans, the air flow and the heat sink";
    } else if (is_often(late, &Sensors::is_braked)) {
        check.cause = "the board or the power supply throttles it under load";
        check.next_step = "check its power cables and the supplies";
    } else {
        check.cause = "its clock sags under load, most likely for heat or a lack of power";
        check.next_step = "check its cooling and power supply, and any limit set on its clock";
    }
}

}  // namespace

std::vector<HealthCheck> judge_load(const DeviceInfo& device, const Readings& readings, double late_s,
                                    double burst_rate) {
    HealthCheck load{device.identity.id, "load",    usual_rate_of(readings.back()),
                     std::nullopt,       "GFlop/s", CheckStatus::ok};
    Readings late;
    std::ranges::copy_if(readings, std::back_inserter(late), [&](const LoadReading& each) {
        return !each.trial.is_disturbed && (each.trial.at_s >= late_s || &each == &readings.back());
    });
    if (late.empty()) return {prevented_by_others(load)};

    // The first reading may be from before the cap took hold.
    const auto second = readings.begin() + (readings.size() > 1 ? 1 : 0);
    Readings early(second, std::find_if(second + 1, readings.end(), [&](const LoadReading& each) {
                       return each.trial.at_s > late_s / 3;
                   }));
    std::erase_if(early, [](const LoadReading& each) { return each.trial.is_disturbed; });
    const bool is_at_cap = is_capped(late);
    // Beside a disturbed start, any end would look sound.
    if (is_at_cap ? early.empty() : burst_rate == 0) return {prevented_by_others(load)};
    const double clock_mhz = median_reading(late, megahertz_of);
    const bool has_sensors = clock_mhz > 0;

    // Without sensors to tell a neighbour from heat, only a sag that spares no sample counts.
    load.measured =
        has_sensors
            ? median_reading(late, usual_rate_of)
            : std::ranges::max(late, {}, [](const LoadReading& each) { return each.trial.rate; }).trial.rate;
    const double early_rate = early.empty() ? 0 : median_reading(early, usual_rate_of);
    load.expected = is_at_cap ? early_rate : std::max(burst_rate, early_rate);
    if (load.share() < (is_at_cap     ? least_share_at_cap
                        : has_sensors ? least_share_below_cap
                                      : least_share_without_sensors))
        explain_sag(load, late);
    if (!has_sensors || device.rating.clock_mhz == 0) return {load};

    HealthCheck clock{device.identity.id,      "load_clock", clock_mhz,
                      device.rating.clock_mhz, "MHz",        CheckStatus::ok};
    const bool is_held_by_cap = is_at_cap && clock.share() >= least_of_boost_at_cap;
    if (is_held_by_cap) {
        clock.expected = median_reading(early, megahertz_of);
        clock.cause =
            fmt::format("at its power cap, with a boost clock of {:.0f} MHz", device.rating.clock_mhz);
    }
    if (clock.share() < (is_held_by_cap ? least_share_at_cap : least_share_below_cap))
        explain_sag(clock, late);
    return {load, clock};
}

}  // namespace perfcal
