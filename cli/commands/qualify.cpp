#include "cli/delivery.h"
#include "cli/qualification/qualifier.h"
#include "cli/qualification/repeat.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/text.h"
#include "host/machine.h"
#include "host/scratch_folder.h"
#include "models/comparison/shortfalls.h"
#include "report/comparison/sections.h"
#include "serve/query/sides.h"

namespace perfcal {
namespace {

/// This run, with the faults of earlier ones that had its label, its stack and its sources. Those of series
/// that it did not repeat go to `others_failing`.
RunSet this_run(Session& session, std::set<std::string>& others_failing) {
    const std::string& label = session.options.label;
    std::vector<StoredRun> runs = session.database.value().read_runs();
    std::erase_if(runs, [&](const StoredRun& run) {
        return run.id != session.run_id && (run.id > session.run_id || run.record.label != label ||
                                            label.empty() || run.record.host != host_name());
    });
    RunSet set = load_runs(*session.database, label, std::move(runs));
    std::erase_if(set.series, [&](const SeriesResults& series) {
        if (series.run_id != session.run_id && series.has_fault())
            others_failing.insert(series_label(series.record));
        return series.run_id != session.run_id;
    });
    return set;
}

/// Those that others were using during half their times or more.
std::set<std::string> busy_devices(const RunSet& set) {
    std::map<std::string, int> balance;
    for (const auto& series : set.series) {
        for (const auto& time : series.times)
            balance[series.record.device.id] += time.machine_state.load > 0 ? 1 : -1;
    }
    std::set<std::string> busy;
    for (const auto& [id, excess] : balance) {
        if (excess >= 0) busy.insert(id);
    }
    return busy;
}

bool was_never_run(const Series& series) {
    return series.is_untried() && !series.cells.empty() && !series.probe;
}

/// What was named, by `--at` or as a codelet to add, and not measured. A comparison misses only what the
/// earlier run had.
std::vector<std::string> skipped_requests(const Session& session) {
    SkippedWork skipped;
    for (const auto& series : session.series) {
        const SeriesResults& results = series.results;
        if (!results.failure && !session.options.pins.empty()) {
            for (const auto& sizes : series.plan.ramp_sizes) {
                if (series.baseline == nullptr || !has_tried(*series.baseline, sizes))
                    skipped.add(results, sizes);
            }
        } else if (results.failure && !results.has_fault() && series.baseline == nullptr) {
            skipped.add(results.record, results.failed_at, results.failure->cause);
        }
    }
    return skipped.describe();
}

void add_results(Json& object, const Session& session, const RunSet& set) {
    object["results"] = Json::array();
    object["not_run"] = Json::array();
    for (const auto& series : session.series) {
        series.is_untried() ? object["not_run"].push_back(not_run_json(series.results))
                            : object["results"].push_back(outcome_json(series.results));
    }
    object["busy"] = busy_devices(set);
    session.describe_in(object);
}

/// A run against itself shows what a later one could be told from.
void print_baseline(const Session& session, const RunSet& set) {
    for (const auto& series : set.series) {
        if (series.failure) {
            print_line(failure_line(series));
            for (const auto& line : failure_notes(series)) print_line("    " + line);
        }
    }
    std::map<std::pair<std::string, std::string>, std::set<std::string>> not_run;
    for (const auto& series : set.series) {
        if (series.failure || !series.times.empty()) continue;
        not_run[{series.record.device.id, series.smallest_skip().second.reason}].insert(
            series.record.codelet.name);
    }
    for (const auto& [why, names] : not_run) {
        print_line(fmt::format("Not measured on {}, {}: {}", why.first, some_names(names), why.second));
    }
    for (const auto& series : set.series) {
        if (const size_t count = unchecked_sizes(series.times).size(); count > 0) {
            print_line(fmt::format("{}: at {}, only the guard zones were checked, and not the values",
                                   series_label(series.record), counted(count, "size")));
        }
    }
    for (const auto& device : set.devices())
        print_line(fmt::format("{:<9} {}; {}", device.id, device.name, device.driver));
    print_line();
    for (const auto& line : describe_coverage(compare_runs(set, set))) print_line(line);
    const std::string& label = session.options.label;
    print_line(fmt::format(
        "\n{} {:.1f} s; stored {}.{}", session.was_interrupted ? "Interrupted after" : "Took",
        session.seconds(),
        session.shard ? "in " + session.database_path.string() : fmt::format("as run {}", session.run_id),
        label.empty() ? ""
                      : fmt::format(" After the upgrade: perfcal qualify --label {} --against {}",
                                    label == "new" ? "newer" : "new", shell_word(set.name))));
}

ExitStatus report_baseline(const Session& session, const RunSet& set) {
    ExitStatus status = session.exit_status();
    // An earlier run with this label may have failed.
    if (std::ranges::any_of(set.series, &SeriesResults::has_fault)) status = ExitStatus::finding;
    bool is_incomplete = std::ranges::any_of(session.series, was_never_run);
    for (const auto& reason : skipped_requests(session)) {
        warn(reason);
        is_incomplete = true;
    }
    const auto busy = busy_devices(set);
    for (const auto& device : set.devices()) {
        if (const std::string mismatch = driver_mismatch(device); !mismatch.empty()) warn(mismatch);
        if (!busy.contains(device.id)) continue;
        warn(fmt::format("{} was busy with others' work, so its times are in doubt", device.id));
        is_incomplete |= device.resource != host_resource;
    }
    if (is_incomplete) status = worse(status, ExitStatus::incomplete);
    if (session.common.json) {
        Json object;
        add_results(object, session, set);
        print_json(object);
    } else if (session.database) {
        print_baseline(session, set);
    }
    return status;
}

}  // namespace

ExitStatus run_qualify(const CommonOptions& common, CalibrateOptions measuring,
                       const QualifyOptions& options) {
    Session session(common, measuring);
    // Bad input is refused before the database is created or written.
    Database stored = Database::open_for_reading(common.database_path());
    check_delivery(common, options.delivery, options.against.has_value());
    std::optional<RunSet> earlier;
    std::optional<Repeat> repeat;
    if (options.against) {
        repeat.emplace(earlier.emplace(load_side(find_side(*options.against, common))), measuring, stored);
        const RunRecord& run = earlier->newest().record;
        if (!measuring.label.empty() && measuring.label == *options.against) {
            throw Error(
                "this run would replace the baseline that it is compared with; choose another --label, or, "
                "if that is meant, give --against @{}",
                earlier->newest().id);
        }
        if (!options.has_budget) measuring.budget_s = run.budget_s;
        if (!options.has_timeout) measuring.timeout_s = run.timeout_s;
        session.seed = measuring.seed.value();
    }
    const Selection selection(measuring, stored, options.against ? Purpose::repeat : Purpose::qualification);

    const ScratchFolder caches;
    keep_compiler_caches_in(caches.path());
    session.measure(
        selection,
        {.kind = RunKind::qualification,
         .adjust =
             [&](std::deque<Series>& all) {
                 if (repeat) session.gaps = repeat->apply(all, session.inventory);
             },
         .run = [&](const Workbench& bench) { Qualifier(session, options, bench).run(session.series); },
         .extra_s = options.soak_s,
         .is_stored_if_empty = earlier.has_value()});
    session.publish();
    if (!session.database) {
        if (!session.was_interrupted && !session.is_redundant)
            warn("nothing was measured: what was asked for has no variant on these devices");
        if (earlier) warn("nothing was stored, so nothing was compared and no file was written");
        return report_baseline(session, {measuring.label, {StoredRun{}}});
    }
    std::set<std::string> others_failing;
    const RunSet later = this_run(session, others_failing);
    if (!earlier) return report_baseline(session, later);

    RunComparison comparison = compare_runs(*earlier, later);
    for (const auto& word : repeat.value().unmatched_devices())
        comparison.fall_short(fmt::format("{} has nothing on {}", earlier->name, word));
    for (auto& reason : skipped_requests(session)) comparison.fall_short(std::move(reason));
    if (!others_failing.empty()) {
        comparison.caveats.push_back(
            fmt::format("{} also holds failures of {}, which this run did not repeat", later.name,
                        some_names(others_failing)));
    }
    Json more;
    add_results(more, session, later);
    return deliver_comparison(common, options.delivery, comparison, more);
}

}  // namespace perfcal
