#include <algorithm>
#include <bit>
#include <set>

#include "cli/results/device_groups.h"
#include "cli/results/results.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/statistics.h"
#include "core/text.h"
#include "core/units.h"
#include "models/health/expected.h"
#include "report/health.h"

namespace perfcal {
namespace {

constexpr size_t most_failure_lines = 12;
constexpr size_t most_skip_lines = 3;
constexpr size_t most_device_columns = 5;

std::string short_sizes(const Sizes& sizes) {
    std::vector<std::string> parts;
    for (const uint64_t size : sizes) {
        parts.push_back(size > 9999 && std::has_single_bit(size) ? fmt::format("2^{}", std::countr_zero(size))
                                                                 : std::to_string(size));
    }
    return std::ranges::count(sizes, sizes[0]) == std::ssize(sizes) ? parts[0] : join(parts, "x");
}

/// One entry of the table, and a score by which larger is better.
struct Entry {
    double score = -1;
    std::string text = "-";
};

/// " 98%"; blank where the others in its column may have one.
std::string share_text(const engine::Series& series, const std::vector<HealthCheck>& rates, double rate) {
    const auto all = rated_codelets();
    const auto rated = std::ranges::find(all, series.record().codelet.name,
                                         [](const RatedCodelet& each) { return std::string(each.codelet); });
    bool has_any = false;
    for (HealthCheck check : rates) {
        if (check.device != series.record().device.id) continue;
        has_any = true;
        check.measured = rate;
        if (rated != all.end() && check.name == rated->check && check.status != CheckStatus::unknown)
            return fmt::format(" {:>4}", figures_of(check).share);
    }
    return has_any ? "     " : "";
}

Entry entry_of(const engine::Series& series, const std::vector<HealthCheck>& rates, Cache cache) {
    const SeriesResults& results = series.results;
    if (results.failure) return {0, is_fault(results.failure->outcome) ? "FAILED" : "unsupported"};
    const StoredTime* top = series.top_time(cache);
    if (top == nullptr) return {};
    const Rate rate(results.record.codelet);
    const double time_us = top->summary.median_us;
    const double score = rate.is_known() ? rate.at(top->sizes, time_us) : volume(top->sizes) / time_us;
    return {score, fmt::format("{} @{:<4}{}", rate.is_known() ? format_number(score) : format_time(time_us),
                               short_sizes(top->sizes), share_text(series, rates, score))};
}

/// One for each device or, when they are many, for each set of devices alike.
std::vector<DeviceGroup> columns_of(const std::deque<engine::Series>& all) {
    std::vector<const DeviceInfo*> devices;
    for (const auto& series : all) {
        if (devices.empty() || devices.back() != series.device) devices.push_back(series.device);
    }
    if (devices.size() > most_device_columns) return group_devices(devices);
    std::vector<DeviceGroup> columns;
    for (const auto* device : devices) columns.push_back({{device}});
    return columns;
}

void print_rates(const engine::Calibration& run, Cache cache) {
    const auto& all = run.series;
    std::map<std::pair<bool, std::string>, std::map<const DeviceInfo*, Entry>> rows;  // transfers last
    std::map<std::string, const char*> units;
    for (const auto& series : all) {
        const CodeletInfo& codelet = series.record().codelet;
        const Rate rate(codelet);
        units[codelet.name] = rate.is_known() ? rate.unit() : "time";
        Entry& best = rows[{series.codelet == nullptr, codelet.name}][series.device];
        best = std::ranges::max(best, entry_of(series, run.rates, cache), {}, &Entry::score);
    }
    const auto columns = columns_of(all);
    std::vector<std::string> headings{"", ""};
    for (const auto& column : columns) {
        print_line(column.heading("slowest"));
        headings.push_back(">" + column.label());
    }
    print_line(fmt::format("\nThe best variant's rate @ the largest size measured, launch included{}:",
                           run.rates.empty() ? "" : ", and its share of the expected rate"));
    Table table(headings);
    for (auto& [key, entries] : rows) {
        std::vector<std::string> row{key.second, units[key.second]};
        for (const auto& column : columns) {
            Entry slowest = entries[column.devices[0]];
            for (const auto* device : column.devices) {
                slowest = std::ranges::min(slowest, entries[device], {}, &Entry::score);
            }
            row.push_back(slowest.text);
        }
        table.add(row);
    }
    table.print();
}

void print_some(const std::vector<std::string>& lines, size_t most, const CommonOptions& common) {
    for (size_t i = 0; i < std::min(lines.size(), most); ++i) print_line(lines[i]);
    if (lines.size() > most) {
        print_line(fmt::format("... and {} more; see `{}`", lines.size() - most,
                               common.on_this_database("perfcal show")));
    }
}

void print_failures(const engine::Calibration& run, const CommonOptions& common) {
    std::vector<const SeriesResults*> failed;
    for (const auto& series : run.series) {
        if (series.results.failure) failed.push_back(&series.results);
    }
    std::ranges::stable_sort(failed, std::greater{}, [](const auto* each) { return each->failure->outcome; });
    std::vector<std::string> lines;
    for (const auto* each : failed) lines.push_back(failure_line(*each));
    print_some(lines, most_failure_lines, common);
    if (!lines.empty()) print_line();
}

void print_skips(const engine::Calibration& run, const CommonOptions& common) {
    std::vector<std::string> lines;
    std::set<std::string> told;
    for (const auto& series : run.series) {
        const SeriesRecord& record = series.record();
        if (series.results.skipped.empty() || series.results.failure ||
            !told.insert(record.codelet.name).second) {
            continue;
        }
        lines.push_back(skip_line(series.results));
    }
    print_some(lines, most_skip_lines, common);
}

void print_accuracy(const std::vector<FittedModel>& models) {
    std::vector<double> errors;
    for (const auto& model : models) {
        if (model.clock == Clock::host && model.report.chosen.error)
            errors.push_back(model.report.chosen.error->median);
    }
    if (errors.empty()) return;
    print_line(fmt::format("Cross-validated median error: {}.",
                           errors.size() == 1
                               ? percent(errors[0])
                               : fmt::format("{} for the typical model, {} for the worst",
                                             percent(median(errors)), percent(std::ranges::max(errors)))));
}

void print_verification(const engine::Calibration& run, const CalibrateOptions& options) {
    std::map<Verification, int> sizes;
    int in_doubt = 0;
    for (const auto& series : run.series) {
        for (const auto& time : series.results.times) {
            if (time.clock != Clock::host || time.cache != options.caches[0] || series.implied_up_to)
                continue;
            ++sizes[time.verification];
            in_doubt += time.summary.doubts != 0 ? 1 : 0;
        }
    }
    std::vector<std::string> parts;
    for (const auto& [level, words] : {std::pair{Verification::full, "in full"},
                                       {Verification::residual, "by residual"},
                                       {Verification::agreement, "by agreement with the first variant"},
                                       {Verification::repeat, "only by guard zones and a repeat"},
                                       {Verification::guards, "by guard zones alone"}}) {
        if (sizes[level] > 0) parts.push_back(fmt::format("{} {}", sizes[level], words));
    }
    print_line(fmt::format("\nVisits verified: {}{}.", parts.empty() ? "none" : join(parts, ", "),
                           in_doubt > 0 ? fmt::format("; {} throttled or disturbed", in_doubt) : ""));
}

void print_totals(const engine::Calibration& run, const CommonOptions& common,
                  const CalibrateOptions& options) {
    int untried = 0;
    std::vector<std::string> cut_short;
    for (const auto& series : run.series) {
        untried += series.is_untried() ? 1 : 0;
        const StoredTime* top = series.top_time(options.caches[0]);
        if (top != nullptr && !series.results.failure && !series.implied_up_to &&
            series.record().codelet.goes_beyond(top->sizes)) {
            cut_short.push_back(series_label(series.record()));
        }
    }
    print_verification(run, options);
    print_accuracy(run.models);
    print_notes(run, options);
    if (!cut_short.empty()) {
        print_line(fmt::format("Largest sizes not measured, for lack of time or memory: {}.",
                               some_of(cut_short, 1)));
    }
    if (run.was_interrupted) {
        print_line(fmt::format("Interrupted{}; what was measured is kept.",
                               untried > 0 ? fmt::format(", with {} series not yet run", untried) : ""));
    } else if (run.seconds > 1.05 * options.budget_s) {
        print_line("The budget was exceeded, to run every variant once or to wait for one that hung.");
    }
    const std::string next = !options.shard_folder.empty()
                                 ? "perfcal merge " + shell_word(options.shard_folder.string())
                                 : "perfcal report";
    print_line(fmt::format("Took {:.1f} s of {:g} s. Stored in {}; next, `{}`.", run.seconds,
                           options.budget_s, run.database_path.string(), common.on_this_database(next)));
}

Json result_json(const engine::Series& series, const CalibrateOptions& options) {
    const Cache cache = options.caches[0];
    Json row = outcome_json(series.results);
    row.update(notes_json(series, options));
    row["measured_sizes"] = series.sweep ? series.sweep->measured_count() : 0;
    row.update({{"largest", nullptr}, {"verification", nullptr}});
    if (const StoredTime* top = series.top_time(cache)) {
        row["largest"] = sizes_json(series.record().codelet, top->sizes);
        row["verification"] =
            std::ranges::min(series.results.times, {}, &StoredTime::verification).verification;
    }
    row["skipped"] = Json::array();
    for (const auto& [sizes, skipped] : series.results.skipped) {
        row["skipped"].push_back(
            {{"sizes", sizes_json(series.record().codelet, sizes)}, {"reason", skipped.reason}});
    }
    return row;
}

}  // namespace

void print_summary(const engine::Calibration& run, const CommonOptions& common,
                   const CalibrateOptions& options) {
    if (run.series.empty()) return;
    print_failures(run, common);
    print_rates(run, options.caches[0]);
    const std::vector<std::string> low = finding_lines(run.rates);
    for (const auto& line : low) print_line(line);
    if (!low.empty())
        print_line(fmt::format("For a closer look, run `{}`.", common.on_this_database("perfcal check")));
    print_skips(run, common);
    if (options.devices.empty()) {
        for (const auto& each : run.inventory.unavailable) {
            print_line(fmt::format("Not measured, {}: {}; see `perfcal devices`", each.backend,
                                   each.reason.substr(0, each.reason.find(": "))));
        }
    }
    print_totals(run, common, options);
}

Json summary_json(const engine::Calibration& run, const CalibrateOptions& options) {
    Json object{{"results", Json::array()}, {"links", Json::array()}, {"not_run", Json::array()}};
    for (const auto& each : run.series) {
        if (each.is_untried()) {
            object["not_run"].push_back(not_run_json(each.results));
        } else {
            object[each.implied_up_to ? "links" : "results"].push_back(result_json(each, options));
        }
    }
    object.update(run_json(run, options));
    object["rates"] = checks_json(run.rates);
    object["models"] = fitted_json(run.models);
    return object;
}

}  // namespace perfcal
