#include "cli/output.h"
#include "core/json.h"
#include "core/statistics.h"
#include "core/text.h"
#include "formats/measurement_csv.h"
#include "serve/query/coverage.h"
#include "serve/query/lookup.h"
#include "serve/query/sides.h"
#include "serve/serving.h"

namespace perfcal {
namespace {

/// Numbers the processes of all runs and devices from 1, by run, device and their own number.
using Processes = std::map<std::tuple<int64_t, std::string, int>, int>;

PlainSeries plain_form(const Pool& pool, Processes& processes) {
    std::map<std::pair<Sizes, int>, std::vector<double>> visits;
    for (const auto* series : pool.series_in_force()) {
        // A file's processes may span its devices; each measured device has workers of its own.
        const std::string device = series->run_kind == RunKind::imported ? "" : series->record.device.id;
        for (const auto* time : pool.times_of(*series)) {
            const auto process =
                processes.try_emplace({series->run_id, device, time->process}, std::ssize(processes) + 1)
                    .first;
            visits[{time->sizes, process->second}].push_back(time->summary.median_us);
        }
    }
    const SeriesRecord& record = pool.record();
    PlainSeries plain{record.codelet.name, record.device.id, record.variant, record.codelet.size_names()};
    for (const auto& [key, times] : visits) {
        plain.rows.push_back({.process = key.second, .time_us = typical_time(times)});
        std::ranges::copy(key.first, plain.rows.back().sizes.begin());
    }
    return plain;
}

std::vector<Pool> pools_to_write(const std::vector<SeriesResults>& all, const Conditions& conditions) {
    std::vector<Pool> pools;
    std::set<std::string> served;
    for (const Pool& pool : served_pools(all, conditions)) {
        pools.push_back(pool);
        served.insert(series_label(pool.record()));
    }
    for (const auto& pool : latest_pools(all, conditions)) {
        if (!served.contains(series_label(pool.record()))) pools.push_back(pool);
    }
    return pools;
}

}  // namespace

ExitStatus run_export_csv(const CommonOptions& common, const QueryOptions& query,
                          const ExportOptions& options) {
    const Destination destination(options.file, common.json);
    Database database = Database::open_for_reading(common.database_path());
    if (options.label) {
        const auto runs = database.read_runs();
        if (std::ranges::none_of(runs, [&](const auto& run) { return run.record.label == *options.label; })) {
            throw Error("{} has no label '{}'; {}", common.database_path().string(), *options.label,
                        known_labels(runs, common));
        }
    }
    std::vector<SeriesResults> all = read_asked_series(database, query.codelet, query.devices);
    std::erase_if(
        all, [&](const SeriesResults& series) { return options.label && series.label != *options.label; });

    std::vector<PlainSeries> plain;
    Processes processes;
    size_t rows = 0;
    for (const auto& pool : pools_to_write(all, {query.clock, query.cache, query.loaded})) {
        rows += plain.emplace_back(plain_form(pool, processes)).rows.size();
    }
    if (rows == 0) {
        // `show` knows what can be calibrated, and how.
        const std::string command =
            query.codelet.empty() ? "perfcal calibrate" : "perfcal show " + shell_word(query.codelet);
        warn(fmt::format("{} has no such times; run `{}`", common.database_path().string(),
                         common.on_this_database(command)));
        // Nothing at all is a whole answer, but nothing of what was named must not replace an earlier file.
        if (!query.codelet.empty() || !query.devices.empty() || options.label) {
            if (common.json) print_json({{"rows", 0}, {"file", nullptr}});
            return ExitStatus::incomplete;
        }
    }
    destination.write([&](std::ostream& out) { write_measurements(out, plain); });
    if (destination.is_file()) {
        common.json ? print_json({{"rows", rows}, {"file", options.file.string()}})
                    : print_line(fmt::format("Wrote {} to {}.", counted(rows, "row"), options.file.string()));
    }
    return ExitStatus::ok;
}

}  // namespace perfcal
