#include "engine/qualification/qualifier.h"
#include "engine/qualification/repeat.h"
#include "engine/workflows.h"
#include "host/machine.h"
#include "models/comparison/verdict.h"
#include "serve/query/sides.h"

namespace perfcal::engine {
namespace {

/// This run, with the faults of earlier ones that had its label, its stack and its sources. Those of series
/// that it did not repeat go to `others_failing`.
RunSet this_run(Run& run, std::set<std::string>& others_failing) {
    const int64_t id = run.result.run_id.value();
    const std::string& label = run.request.label;
    std::vector<StoredRun> runs = run.database.value().read_runs();
    std::erase_if(runs, [&](const StoredRun& each) {
        return each.id != id && (each.id > id || each.record.label != label || label.empty() ||
                                 each.record.host != host_name());
    });
    RunSet set = load_runs(*run.database, label, std::move(runs));
    std::erase_if(set.series, [&](const SeriesResults& series) {
        if (series.run_id != id && series.has_fault()) others_failing.insert(series_label(series.record));
        return series.run_id != id;
    });
    return set;
}

/// Those that others were using during half their times or more.
std::set<std::string> find_busy_devices(const RunSet& set) {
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
std::vector<std::string> skipped_requests(const Run& run) {
    SkippedWork skipped;
    for (const auto& series : run.result.series) {
        const SeriesResults& results = series.results;
        if (!results.failure && !run.request.pins.empty()) {
            for (const auto& sizes : series.plan.fixed_sizes) {
                if (series.baseline == nullptr || !has_tried(*series.baseline, sizes))
                    skipped.add(results, sizes);
            }
        } else if (results.failure && !results.has_fault() && series.baseline == nullptr &&
                   !series.is_excused) {
            skipped.add(results.record, results.failed_at, results.failure->cause);
        }
    }
    return skipped.describe();
}

/// Of a run that is compared with none: whether it is fit to be a baseline.
ExitStatus judge_alone(const Run& run, const Qualification& result, const Invocation& invocation) {
    bool is_incomplete = std::ranges::any_of(result.series, was_never_run);
    for (const auto& reason : skipped_requests(run)) {
        invocation.warn(reason);
        is_incomplete = true;
    }
    for (const auto& device : result.after->devices()) {
        if (const std::string mismatch = driver_mismatch(device); !mismatch.empty())
            invocation.warn(mismatch);
        if (!result.busy_devices.contains(device.id)) continue;
        invocation.warn(fmt::format("{} was busy with others' work, so its times are in doubt", device.id));
        is_incomplete |= !runs_on_host(device);
    }
    // An earlier run with this label may have failed.
    if (std::ranges::any_of(result.after->series, &SeriesResults::has_fault)) return ExitStatus::finding;
    return worse(result.status(), is_incomplete ? ExitStatus::incomplete : ExitStatus::ok);
}

RunComparison compare_with_earlier(const Run& run, const Qualification& result, const Repeat& repeat,
                                   const std::set<std::string>& others_failing) {
    RunComparison comparison = compare_runs(*result.before, *result.after);
    for (const auto& word : repeat.unmatched_devices())
        comparison.fall_short(fmt::format("{} has nothing on {}", result.before->name, word));
    for (auto& reason : skipped_requests(run)) comparison.fall_short(std::move(reason));
    if (!others_failing.empty()) {
        comparison.caveats.push_back(
            fmt::format("{} also holds failures of {}, which this run did not repeat", result.after->name,
                        some_names(others_failing)));
    }
    return comparison;
}

}  // namespace

Qualification qualify(const Request& request, const QualifyRequest& qualifying, const Context& context) {
    const Invocation& invocation = context.invocation;
    Qualification result;
    std::optional<Repeat> repeat;
    if (qualifying.against) {
        Database stored = Database::open_for_reading(invocation.database_path());
        result.before = std::make_unique<RunSet>(load_side(find_side(*qualifying.against, invocation)));
        repeat.emplace(*result.before, request, qualifying, stored);
    }

    Run run(repeat ? repeat->request() : request, context, result, qualifying.soak_s);
    run.until_stopped([&] {
        run.find_series(repeat ? Purpose::repeat : Purpose::qualification);
        const auto missing =
            repeat ? std::optional(repeat->apply(result.series, result.inventory)) : std::nullopt;
        if (run.start(RunKind::qualification, missing)) Qualifier(run, qualifying).measure();
    });
    run.finish();

    std::set<std::string> others_failing;
    result.after = std::make_unique<RunSet>(result.run_id ? this_run(run, others_failing)
                                                          : RunSet{request.label, {StoredRun{}}});
    result.busy_devices = find_busy_devices(*result.after);
    if (repeat && result.run_id) {
        result.comparison = compare_with_earlier(run, result, *repeat, others_failing);
    } else {
        result.exit_status = judge_alone(run, result, invocation);
    }
    return result;
}

}  // namespace perfcal::engine
