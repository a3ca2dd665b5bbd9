#include "models/fleet/node.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "models/points.h"

namespace perfcal {
namespace {

std::string code_of(const SeriesResults& series) {
    const SeriesRecord& record = series.record;
    std::multiset<std::string> parts{record.codelet.source_hash};
    for (const auto& [path, print] : record.sources) parts.insert(print);
    for (const auto& configuration : record.tuning.configurations())
        parts.insert(perfcal::describe(configuration));
    return hash_text(fmt::format("{} {} {}", fmt::join(parts, " "), record.loaded,
                                 series.run_kind == RunKind::qualification));
}

/// A hot card is a slow one, so throttling is no reason.
uint8_t reasons_to_leave_out(const StoredTime& time) {
    return time.summary.doubts & ~tag_throttled;
}

uint8_t reasons_to_leave_out_half(const SeriesResults& series) {
    uint8_t tags = 0;
    for (const auto& time : series.times) tags |= reasons_to_leave_out(time);
    return 2 * std::ranges::count_if(series.times, reasons_to_leave_out) >= std::ssize(series.times) ? tags
                                                                                                     : 0;
}

std::vector<NodeSeries::Time> typical_times(const SeriesResults& series) {
    std::vector<NodeSeries::Time> visits;
    visits.reserve(series.times.size());
    for (const auto& time : series.times) {
        if (reasons_to_leave_out(time) != 0) continue;
        visits.push_back({{}, static_cast<float>(time.summary.median_us), time.clock, time.cache});
        std::ranges::copy(time.sizes, visits.back().sizes.begin());
    }
    const auto cell_of = [](const NodeSeries::Time& time) {
        return std::tie(time.sizes, time.clock, time.cache);
    };
    std::ranges::sort(
        visits, {}, [&](const auto& time) { return std::tuple_cat(cell_of(time), std::tie(time.time_us)); });
    std::vector<NodeSeries::Time> times;
    for (auto first = visits.begin(); first != visits.end();) {
        const auto last = std::find_if(first, visits.end(),
                                       [&](const auto& time) { return cell_of(time) != cell_of(*first); });
        times.push_back(
            first[(last - first - 1) / 2]);  // the lower middle one, since disturbances only add time
        first = last;
    }
    times.shrink_to_fit();
    return times;
}

/// As its own run reported them: a calibration by its tags, and a qualification by the device's load.
uint8_t disturbances_of(const SeriesResults& series) {
    const auto& times = series.times;
    const auto busy =
        std::ranges::count_if(times, [](const StoredTime& time) { return time.machine_state.load > 0; });
    uint8_t tags = busy > 0 && 2 * busy >= std::ssize(times) ? tag_shared : 0;
    if (std::ranges::all_of(times, [](const StoredTime& time) { return time.summary.doubts == 0; }))
        return tags;
    std::map<std::pair<Clock, Cache>, std::vector<const StoredTime*>> kinds;
    for (const auto& time : times) kinds[{time.clock, time.cache}].push_back(&time);
    for (const auto& [kind, own] : kinds) tags |= pool_visits(own).doubts();
    return tags & (tag_preempted | tag_shared | tag_over_quota);
}

std::optional<Properties> variables_of(const SeriesRecord& record) {
    if (!record.build) return std::nullopt;
    Properties variables = record.build->environment;
    // The rest are libraries that the search path has replaced.
    std::erase_if(variables, [](const auto& entry) { return entry.first.find(".so") != std::string::npos; });
    return variables;
}

NodeSeries summary_of(const SeriesResults& series, const std::string& device) {
    const SeriesRecord& record = series.record;
    return {.device = device,
            .codelet = record.codelet.name,
            .variant = record.variant,
            .code = code_of(series),
            .size_names = record.codelet.size_names(),
            .is_on_host = record.device.resource == host_resource,
            .gives_model = series.is_for_a_model(),
            .was_asked_for = record.role != SeriesRole::link,
            .times = typical_times(series),
            .failure = series.failure,
            .failed_at = series.failed_at,
            .disturbances = disturbances_of(series),
            .left_out_for = reasons_to_leave_out_half(series),
            .environment = variables_of(record)};
}

/// Whether the later series shows that the failure is past, or was of other code.
bool settles(const SeriesResults& later, const SeriesResults& failed) {
    if (later.has_fault() || !ran_same_code(later.record, failed.record, failed.failed_at)) return true;
    return (failed.failure.value().phase <= Phase::compile && !later.failure) ||
           later.has_passed_at(failed.failed_at);
}

}  // namespace

DeviceIdentity kind_of(DeviceIdentity device) {
    // A card whose link is narrower than its siblings' should be seen to be slower than they are.
    for (const char* key : {"uuid", "pci", "link"}) device.hardware.erase(key);
    if (device.resource != host_resource) device.resource.clear();
    return device;
}

std::optional<std::string> NodeDevices::name_of(const SeriesResults& series) {
    const DeviceIdentity& device = series.record.device;
    bool is_id_taken = false;
    for (const auto& slot : slots_) {
        if (slot.device == device) return slot.name;
        if (slot.device.id != device.id) continue;
        const bool ran_together =
            slot.origin == series.origin || (!slot.label.empty() && slot.label == series.label);
        if (!ran_together || slot.device.resource == device.resource || slot.device.driver != device.driver)
            return std::nullopt;
        is_id_taken = true;
    }
    slots_.push_back(
        {device, series.origin, series.label, device.id + (is_id_taken ? "@" + device.resource : "")});
    return slots_.back().name;
}

bool NodeDevices::has_backend(const std::string& backend) const {
    return std::ranges::any_of(slots_, [&](const Slot& slot) { return slot.device.backend == backend; });
}

std::vector<DeviceIdentity> NodeDevices::kinds() const {
    std::vector<DeviceIdentity> all;
    for (const auto& slot : slots_) all.push_back(kind_of(slot.device));
    std::ranges::sort(all, {}, &DeviceIdentity::id);
    return all;
}

Node describe_node(const std::vector<StoredRun>& runs, const std::vector<SeriesResults>& series) {
    const StoredRun& newest = runs.back();
    Node node{.host = newest.record.host,
              .absent = newest.record.absent,
              .is_finished = newest.status == RunStatus::complete};
    NodeDevices slots;
    using Place = std::tuple<std::string, std::string, std::string, bool>;
    std::map<Place, std::vector<const SeriesResults*>> later_ones;
    std::set<std::pair<Place, bool>> timed;  // by a qualification, or not
    std::for_each(series.rbegin(), series.rend(), [&](const SeriesResults& each) {
        const SeriesRecord& record = each.record;
        const bool is_gone = each.run_id != newest.id && !slots.has_backend(record.device.backend) &&
                             std::ranges::count(node.absent, record.device.backend, &Absence::device) != 0;
        const auto device = is_gone ? std::nullopt : slots.name_of(each);
        if (!device) return;
        const Place place{*device, record.codelet.name, record.variant, record.loaded};
        auto& later = later_ones[place];
        const bool is_only_a_check = record.role == SeriesRole::spot_check || each.is_only_a_test();
        const bool counts =
            each.has_fault()
                ? std::ranges::none_of(later, [&](const auto* other) { return settles(*other, each); })
                : !is_only_a_check && std::ranges::none_of(later, &SeriesResults::has_fault) &&
                      timed.emplace(place, each.run_kind == RunKind::qualification).second;
        later.push_back(&each);
        if (counts) node.series.push_back(summary_of(each, *device));
    });
    std::ranges::reverse(node.series);
    node.devices = slots.kinds();
    return node;
}

}  // namespace perfcal
