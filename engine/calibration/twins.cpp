#include "engine/calibration/twins.h"

namespace perfcal::engine {
namespace {

constexpr double least_over_launch = 10;
constexpr double launch_scatter = 0.35;  // from one process to the next
constexpr int most_twin_visits = 3;

/// Without its id, its address and its UUID. Its link stays, since twins must copy equally fast.
DeviceIdentity as_any_twin(DeviceIdentity device) {
    device.id = device.resource = "";
    for (const char* own : {"uuid", "pci"}) device.hardware.erase(own);
    return device;
}

bool could_share(const Series& lead, const Series& twin) {
    SeriesRecord as_if_there = twin.record();
    as_if_there.device = lead.record().device;
    return ran_same_code(lead.record(), as_if_there) && has_same_build(lead.record(), as_if_there) &&
           lead.record().role == twin.record().role;
}

/// One size on one clock in one cache state. A disturbance only adds time, so the least visit counts.
struct Paired {
    double own_us = INFINITY;
    double lead_us = INFINITY;
    int own_visits = 0;
};

}  // namespace

void find_twins(const std::vector<Series*>& all, const Request& request) {
    std::map<std::pair<std::string, std::string>, std::vector<Series*>> leads;
    for (auto* series : all) {
        const SeriesRecord& record = series->record();
        series->lead = nullptr;
        series->twins = 0;
        // Cards that take the same time still draw different power.
        if (runs_on_host(record.device) || series->plan.extent == Sweep::Extent::revisits ||
            request.measures_energy || series->is_current() || series->is_untried() ||
            series->results.failure)
            continue;
        auto& own = leads[{record.codelet.name, record.variant}];
        const auto lead = std::ranges::find_if(own, [&](const Series* each) {
            return as_any_twin(each->record().device) == as_any_twin(record.device) &&
                   could_share(*each, *series);
        });
        if (lead == own.end()) {
            own.push_back(series);
        } else {
            series->lead = *lead;
            ++(*lead)->twins;
        }
    }
}

Sizes telling_sizes(const Series& twin) {
    const std::vector<StoredTime>& times = twin.lead->results.times;
    double launch_us = INFINITY;
    for (const StoredTime& time : times) {
        if (time.clock == Clock::host) launch_us = std::min(launch_us, time.summary.median_us);
    }
    Sizes smallest = twin.lead->sweep->largest();
    for (const StoredTime& time : times) {
        if (time.summary.median_us >= 2 * least_over_launch * launch_us &&
            volume(time.sizes) < volume(smallest) && volume(time.sizes) > volume(twin.sweep->largest()))
            smallest = time.sizes;
    }
    return smallest;
}

TwinComparison compare_with_lead(const Series& twin, double target_error) {
    if (twin.lead == nullptr || twin.lead->results.failure || twin.results.failure)
        return {Agreement::differs};
    std::map<Sizes, std::map<std::pair<Clock, Cache>, Paired>> pairs;
    for (const StoredTime& time : twin.results.times) {
        Paired& pair = pairs[time.sizes][{time.clock, time.cache}];
        pair.own_us = std::min(pair.own_us, time.summary.median_us);
        ++pair.own_visits;
    }
    std::map<Clock, double> launches_us{{Clock::host, INFINITY}, {Clock::device, INFINITY}};
    for (const StoredTime& time : twin.lead->results.times) {
        launches_us[time.clock] = std::min(launches_us[time.clock], time.summary.median_us);
        if (const auto common = pairs.find(time.sizes); common != pairs.end()) {
            double& lead_us = common->second[{time.clock, time.cache}].lead_us;
            lead_us = std::min(lead_us, time.summary.median_us);
        }
    }

    TwinComparison comparison;
    for (const auto& [sizes, kinds] : pairs) {
        for (const auto& [kind, pair] : kinds) {
            if (std::isinf(pair.own_us + pair.lead_us)) continue;
            const double launch_us = launches_us.at(kind.first);
            if (std::abs(pair.own_us - pair.lead_us) >
                2 * target_error * pair.lead_us + launch_scatter * launch_us) {
                if (pair.own_visits >= most_twin_visits) return {Agreement::differs};
                comparison = {Agreement::in_doubt, sizes};
            } else if (comparison.agreement == Agreement::untested && sizes == twin.sweep->largest() &&
                       (pair.lead_us >= least_over_launch * launch_us ||
                        !twin.sweep->codelet().goes_beyond(sizes))) {
                comparison.agreement = Agreement::agrees;
            }
        }
    }
    return comparison;
}

}  // namespace perfcal::engine
