
#include "cli/results/results.h"
#include "core/json.h"

namespace perfcal {
namespace {

void warn_of_missed_pins(const engine::Series& series) {
    if (!series.sweep || series.results.failure || series.is_current()) return;
    for (const auto& sizes : series.plan.pins) {
        if (series.sweep->has_measured(sizes)) continue;
        const auto& skipped = series.results.skipped;
        const auto skip = std::ranges::find(skipped, sizes, &std::pair<Sizes, Skipped>::first);
        warn(fmt::format(
            "{} was not measured at {}: {}", series_label(series.record()),
            series.record().codelet.describe(sizes),
            skip != skipped.end() ? skip->second.reason : "it needs a longer --budget or --timeout"));
    }
}

}  // namespace

ExitStatus run_calibrate(const CommonOptions& common, const CalibrateOptions& options) {
    Measuring measurer(common, options);
    const engine::Calibration run = engine::calibrate(options, measurer.context);
    if (!run.was_interrupted) std::ranges::for_each(run.series, warn_of_missed_pins);
    if (run.series.empty() && !run.is_redundant && run.status() == ExitStatus::ok)
        warn(
            "nothing was measured: these codelets have no variant for these devices; see `perfcal codelets`");
    const ActivityTimes activity_times = take_activity_times();
    if (common.json) {
        Json object = summary_json(run, options);
        if (options.tunes) object["tuning"] = tuning_json(run.tunings);
        if (options.prints_timings) object["timings"] = timings_json(activity_times);
        print_json(object);
    } else {
        print_tuning(run.tunings);
        print_summary(run, common, options);
        if (options.prints_timings) print_timings(activity_times);
    }
    return worse(run.status(), lacks_energy(run, options) ? ExitStatus::incomplete : ExitStatus::ok);
}

}  // namespace perfcal
