#include <algorithm>
#include <numeric>
#include <set>

#include "cli/results/results.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr size_t most_reasons = 6;

uint8_t doubts_of(const engine::Series& series) {
    std::map<std::pair<Clock, Cache>, std::vector<const StoredTime*>> kinds;
    for (const auto& time : series.shown_times()) kinds[{time.clock, time.cache}].push_back(&time);
    uint8_t doubts = 0;
    for (const auto& [kind, times] : kinds) doubts |= pool_visits(times).doubts();
    return doubts;
}

/// Why it has no energy model; empty if it has one or needs none.
std::string energy_gap(const engine::Series& series, const CalibrateOptions& options) {
    if (!options.measures_energy || series.codelet == nullptr || series.results.failure) return "";
    const auto has_watts = [](const StoredTime& time) { return time.machine_state.watts > 0; };
    if (std::ranges::any_of(series.results.times, has_watts) ||
        (series.earlier_model && series.record().role != SeriesRole::renewal &&
         std::ranges::any_of(series.earlier_model->times, has_watts))) {
        return "";
    }
    return series.no_power.empty() ? "there was no time for it; give a longer --budget" : series.no_power;
}

void print_reasons(const std::deque<engine::Series>& all) {
    using Kind = engine::Reason::Kind;
    std::map<std::string, std::vector<std::string>> by_reason;
    std::set<Kind> kinds;
    for (const auto& series : all) {
        if (!series.implied_up_to && !series.is_untried()) {
            by_reason[series.reason.text].push_back(series_label(series.record()));
            kinds.insert(series.reason.kind);
        }
    }
    if (const auto current = by_reason.extract("")) {
        print_line(fmt::format("Current, by a spot check: {}. --force measures them again.",
                               some_of(current.mapped(), 1)));
    } else if (kinds == std::set{Kind::no_model} || kinds == std::set{Kind::forced}) {
        return;
    }
    size_t printed = 0;
    for (const auto& [reason, labels] : by_reason) {
        if (printed++ == most_reasons) return print_line("... and others; --json gives each one's reason.");
        print_line(fmt::format("Measured {}: {}.", some_of(labels, 1), reason));
    }
}

void print_twins(const std::deque<engine::Series>& all) {
    std::map<std::string, std::set<std::string>> twins;
    std::map<std::string, std::set<std::string>> codelets;
    for (const auto& series : all) {
        const std::string lead = value_of(series.record().details, same_as);
        if (lead.empty()) continue;
        twins[lead].insert(series.record().device.id);
        codelets[lead].insert(series.record().codelet.name);
    }
    for (const auto& [lead, devices] : twins) {
        const auto& names = codelets.at(lead);
        print_line(fmt::format("As fast as {}, and served by its times: {}, for {}.", lead,
                               join(std::vector(devices.begin(), devices.end()), ", "),
                               some_of({names.begin(), names.end()}, 1)));
    }
}

}  // namespace

void print_notes(const engine::Calibration& run, const CalibrateOptions& options) {
    print_reasons(run.series);
    print_twins(run.series);
    std::map<std::pair<std::string, std::string>, std::vector<std::string>> doubted;
    std::set<std::pair<std::string, std::string>> gaps;
    for (const auto& series : run.series) {
        const SeriesRecord& record = series.record();
        if (const std::string how = without_reference(series.results); !how.empty())
            print_line(fmt::format("{}: {}.", series_label(record), how));
        for (const auto& [name, clause] : describe_tags(doubts_of(series)))
            doubted[{record.device.id, clause}].push_back(record.codelet.name);
        if (const std::string gap = energy_gap(series, options); !gap.empty())
            gaps.emplace(record.device.id, gap);
    }
    for (const auto& [what, codelets] : doubted)
        print_line(fmt::format("In doubt on {} ({}): {}.", what.first, some_of(codelets, 1), what.second));
    for (const auto& [device, gap] : gaps) print_line(fmt::format("No energy model on {}: {}.", device, gap));
}

Json notes_json(const engine::Series& series, const CalibrateOptions& options) {
    Json object{{"status", series.is_current() ? "current" : "measured"},
                {"doubts", doubt_names(doubts_of(series))}};
    if (!series.is_current()) object["reason"] = series.reason.text;
    for (const char* key : {same_as, held_against, partly_unwritten, has_no_outputs}) {
        if (series.record().details.contains(key)) object[key] = series.record().details.at(key);
    }
    if (const std::string gap = energy_gap(series, options); !gap.empty()) object["no_energy"] = gap;
    return object;
}

bool lacks_energy(const engine::Calibration& run, const CalibrateOptions& options) {
    return std::ranges::any_of(
        run.series, [&](const engine::Series& each) { return !energy_gap(each, options).empty(); });
}

void print_timings(const ActivityTimes& activity_times) {
    const double total = std::reduce(activity_times.begin(), activity_times.end());
    Table table({"where the time went", ">seconds", ">share"});
    for (size_t i = 0; i < activity_times.size(); ++i) {
        if (activity_times.at(i) < 5e-4) continue;
        table.add({replace_all(names(Activity{}).at(i), "_", " "),
                   fmt::format("{:.3f}", activity_times.at(i)), percent(activity_times.at(i) / total)});
    }
    print_line();
    table.print();
}

Json timings_json(const ActivityTimes& activity_times) {
    Json object = Json::object();
    for (size_t i = 0; i < activity_times.size(); ++i)
        object[fmt::format("{}_us", names(Activity{}).at(i))] = std::round(1e6 * activity_times.at(i));
    return object;
}

}  // namespace perfcal
