#include "cli/output.h"
#include "core/json.h"
#include "core/statistics.h"
#include "core/text.h"
#include "formats/measurement_csv.h"
#include "report/model_text.h"
#include "serve/query/coverage.h"
#include "serve/query/lookup.h"
#include "serve/query/sides.h"
#include "serve/serving.h"

namespace perfcal {
namespace {

/// Numbers the processes of all runs and devices from 1, by run, device and their own number.
using Processes = std::map<std::tuple<int64_t, std::string, int>, int>;

int number_of(const SeriesResults& series, int process, Processes& processes) {
    // A file's processes may span its devices; each measured device has workers of its own.
    const std::string device = series.run_kind == RunKind::imported ? "" : series.record.device.id;
    return processes.try_emplace({series.run_id, device, process}, std::ssize(processes) + 1).first->second;
}

void add_row(ExportedSeries& exported, const Tuning& tuning, const StoredTime& time, int process) {
    exported.rows.push_back({.process = process, .time_us = time.summary.median_us});
    std::ranges::copy(time.sizes, exported.rows.back().sizes.begin());
    exported.remarks.push_back({describe(tuning.at(time.sizes)), std::string(name_of(time.verification)),
                                join(doubt_names(time.summary.doubts), " ")});
}

/// A process's visits to one size make one row, with the weakest of their checks and all their doubts.
void add_measurements(ExportedSeries& exported, const Pool& pool, Processes& processes) {
    std::map<std::pair<Sizes, int>, std::vector<const StoredTime*>> visits;
    for (const auto* series : pool.series_in_force()) {
        for (const auto* time : pool.times_of(*series))
            visits[{time->sizes, number_of(*series, time->process, processes)}].push_back(time);
    }
    for (const auto& [key, own] : visits) {
        StoredTime all = *std::ranges::min(own, {}, &StoredTime::verification);
        std::vector<double> times_us;
        for (const auto* time : own) {
            times_us.push_back(time->summary.median_us);
            all.summary.doubts |= time->summary.doubts;
        }
        all.summary.median_us = typical_time(times_us);
        add_row(exported, pool.record().tuning, all, key.second);
    }
}

void add_samples(ExportedSeries& exported, const Pool& pool, Database& database, Processes& processes) {
    for (const auto* series : pool.series_in_force()) {
        const SeriesResults of_samples{.record = series->record,
                                       .times = database.read_samples(*series, pool.clock, pool.cache)};
        for (const auto* sample : pool.times_of(of_samples))
            add_row(exported, pool.record().tuning, *sample, number_of(*series, sample->process, processes));
    }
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

    std::vector<ExportedSeries> exported;
    Processes processes;
    size_t rows = 0;
    for (const auto& pool : pools_to_write(all, query.conditions())) {
        const SeriesRecord& record = pool.record();
        ExportedSeries& series = exported.emplace_back(ExportedSeries{
            {record.codelet.name, record.device.id, record.variant, record.codelet.size_names()}});
        options.has_samples ? add_samples(series, pool, database, processes)
                            : add_measurements(series, pool, processes);
        rows += series.rows.size();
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
    destination.write([&](std::ostream& out) { write_measurements(out, exported); });
    destination.announce(counted(rows, "row"), {{"rows", rows}});
    return ExitStatus::ok;
}

}  // namespace perfcal
