#include "engine/calibration/twins.h"

namespace perfcal::engine {
namespace {

constexpr double least_over_launch = 3;
constexpr int most_twin_visits = 3;

/// Without what tells one card from another of its kind.
DeviceIdentity kind_of(DeviceIdentity device) {
    device.id = device.resource = "";
    for (const char* own : {"uuid", "pci"}) device.hardware.erase(own);
    return device;
}

bool could_share(const Series& lead, const Series& twin) {
    SeriesRecord as_if_there = twin.record();
    as_if_there.device = lead.record().device;
    return ran_same_code(lead.record(), as_if_there) && has_same_build(lead.record(), as_if_there) &&
           lead.record().role == twin.record().role &&
           // Only this run's times are shared, so neither may rest on earlier ones that the other lacks.
           lead.earlier_model.has_value() == twin.earlier_model.has_value();
}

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
            return kind_of(each->record().device) == kind_of(record.device) && could_share(*each, *series);
        });
        if (lead == own.end()) {
            own.push_back(series);
        } else {
            series->lead = *lead;
            ++(*lead)->twins;
        }
    }
}

Agreement agreement_of(const Series& twin, double target_error) {
    if (twin.lead == nullptr || twin.lead->results.failure || twin.results.failure) return Agreement::differs;
    const Sweep& own = twin.sweep.value();
    const auto times_at_top = [&](const Sweep& sweep) {
        std::vector<double> times_us;
        for (const auto& time : sweep.times()) {
            if (time.sizes == own.largest()) times_us.push_back(time.summary.median_us);
        }
        return times_us;
    };
    const std::vector<double> own_us = times_at_top(own);
    const std::vector<double> lead_us = times_at_top(twin.lead->sweep.value());
    const bool is_telling = !own.codelet().goes_beyond(own.largest()) ||
                            own_us.front() >= least_over_launch * own.times().front().summary.median_us;
    if (lead_us.empty() || !is_telling) return Agreement::untested;
    if (std::abs(std::log(std::ranges::min(own_us) / std::ranges::min(lead_us))) <= 2 * target_error)
        return Agreement::agrees;
    return std::ssize(own_us) < most_twin_visits ? Agreement::in_doubt : Agreement::differs;
}

}  // namespace perfcal::engine
