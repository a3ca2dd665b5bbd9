#include <algorithm>

#include "cli/results/results.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/statistics.h"
#include "core/text.h"
#include "core/units.h"
#include "models/comparison/differences.h"
#include "models/comparison/variant_history.h"
#include "report/comparison/sections.h"
#include "serve/query/lookup.h"

namespace perfcal {
namespace {

using Step = VariantHistory::Step;

/// At each size, in the order of the history's last codelet.
std::map<Sizes, double> times_of(const SeriesResults& series, const CodeletInfo& codelet) {
    std::map<Sizes, std::vector<double>> visits;
    const auto names = series.record.codelet.size_names();
    for (const auto& time : series.times) {
        // An import may have the device's clock alone.
        if (time.clock != series.times[0].clock || time.cache != series.times[0].cache) continue;
        if (const auto sizes = codelet.in_order(names, time.sizes))
            visits[*sizes].push_back(time.summary.median_us);
    }
    std::map<Sizes, double> times;
    for (const auto& [sizes, all] : visits) times[sizes] = median(all);
    return times;
}

/// The largest of those that most steps have.
Sizes shown_sizes(const VariantHistory& history, const CodeletInfo& codelet) {
    std::map<Sizes, int> counts;
    for (const auto& step : history.steps) {
        for (const auto& [sizes, time_us] : times_of(*step.series, codelet)) ++counts[sizes];
    }
    if (counts.empty()) return codelet.largest_sizes();
    return std::ranges::max_element(
               counts, {}, [](const auto& entry) { return std::pair(entry.second, volume(entry.first)); })
        ->first;
}

/// The word that marks a step; empty if nothing is known to have changed.
std::string mark_of(const SeriesChange& change) {
    if (change.status == SeriesStatus::new_failure)
        return std::string(name_of(change.after->failure.value().outcome));
    if (change.status == SeriesStatus::fixed)
        return ran_same_code(change.before->record, change.after->record) ? "intermittent" : "fixed";
    if (change.cells.empty()) return "";
    const Change most = std::ranges::max(change.cells, {}, &CellChange::change).change;
    if (most != Change::slower && std::ranges::any_of(change.cells, &CellChange::may_be_slower))
        return std::string(name_of(Change::inconclusive));
    return most == Change::same ? "" : std::string(name_of(most));
}

std::vector<std::string> notes_of(const Step& step) {
    std::vector<std::string> notes = step.other_causes;
    for (const auto& difference : step.stack) notes.push_back(describe_difference(difference));
    if (step.series->failure) notes.push_back(describe_failure(*step.series));
    if (step.change.status != SeriesStatus::compared) return notes;
    for (const auto& difference : find_code_changes(step.change))
        notes.push_back(describe_difference(difference));
    for (const Change change : {Change::slower, Change::faster}) {
        for (const auto& line : describe_changes(step.change, change))
            notes.push_back(fmt::format("{} at {}", name_of(change), line));
    }
    for (const auto& line : describe_possible_slowdowns(step.change))
        notes.push_back("may be much slower at " + line);
    return notes;
}

Json history_json(const VariantHistory& history) {
    const SeriesRecord& last = history.steps.back().series->record;
    const Sizes sizes = shown_sizes(history, last.codelet);
    Json steps = Json::array();
    for (const auto& step : history.steps) {
        const StoredRun& run = step.runs->newest();
        const auto times = times_of(*step.series, last.codelet);
        steps.push_back({{"run", run.id},
                         {"label", text_or_null(run.record.label)},
                         {"started_at", run.started_at},
                         {"driver", step.series->record.device.driver},
                         {"outcome", outcome_json(*step.series).at("outcome")},
                         {"time_us", times.contains(sizes) ? Json(times.at(sizes)) : Json()},
                         {"change", text_or_null(mark_of(step.change))},
                         {"stack_changes", differences_json(step.stack)},
                         {"findings", findings_json(step.change)}});
    }
    return {{"device", last.device.id},
            {"variant", last.variant},
            {"sizes", sizes_json(last.codelet, sizes)},
            {"steps", steps}};
}

void print_history(const VariantHistory& history) {
    const SeriesRecord& last = history.steps.back().series->record;
    const Sizes sizes = shown_sizes(history, last.codelet);
    print_line(fmt::format("{}{}{}", series_label(last), last.loaded ? " (loaded)" : "",
                           sizes.empty() ? "" : ", at " + last.codelet.describe(sizes)));
    Table table({">run", "started (UTC)", "label", "driver", ">time", "change"});
    std::vector<std::string> notes;
    for (const auto& step : history.steps) {
        const StoredRun& run = step.runs->newest();
        const DeviceIdentity& device = step.series->record.device;
        const auto times = times_of(*step.series, last.codelet);
        const std::string mark = mark_of(step.change);
        table.add({std::to_string(run.id), short_date(run), run.record.label,
                   is_imported(device) ? "(imported)" : device.driver,
                   step.series->has_fault() ? "FAILED"
                   : times.contains(sizes)  ? format_time(times.at(sizes))
                                            : "-",
                   mark.empty() || mark == name_of(Change::inconclusive) ? mark : "<- " + mark});
        for (const auto& note : notes_of(step)) notes.push_back(fmt::format("  run {}: {}", run.id, note));
    }
    table.print();
    for (const auto& note : notes) print_line(note);
}

}  // namespace

ExitStatus run_history(const CommonOptions& common, const QueryOptions& options) {
    Database database = Database::open_for_reading(common.database_path());
    // A codelet may have that name too.
    if (options.codelet.empty() ||
        (options.codelet == "check" && !database.read_manifests().contains("check")))
        return run_check_history(common, options.devices);
    check_device_words(options.devices, database);
    const std::string name = CodeletFinder(database).name_of(options.codelet);
    std::vector<SeriesResults> series = database.read_series({name});
    const std::vector<RunSet> sets = group_runs(database.read_runs(), std::move(series));
    std::vector<VariantHistory> histories = follow_series(sets);
    const bool has_any = !histories.empty();
    std::erase_if(histories, [&](const VariantHistory& history) {
        const SeriesRecord& last = history.steps.back().series->record;
        return !is_wanted(options.devices, last.device) ||
               (!options.variant.empty() && last.variant != options.variant);
    });

    Json rows = Json::array();
    for (const auto& history : histories) {
        if (!common.json && &history != histories.data()) print_line();
        common.json ? rows.push_back(history_json(history)) : print_history(history);
    }
    if (common.json) print_json({{"codelet", name}, {"series", rows}});
    if (!histories.empty()) return ExitStatus::ok;
    warn(fmt::format("no run has such times; run `{}`",
                     common.on_this_database(
                         shell_command({"perfcal", has_any ? "history" : "qualify", options.codelet}))));
    return ExitStatus::incomplete;
}

}  // namespace perfcal
