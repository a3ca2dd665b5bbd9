#include <set>

#include "cli/calibration/notes.h"
#include "cli/calibration/runner.h"
#include "cli/calibration/summary.h"
#include "cli/output.h"
#include "cli/tuning/report.h"
#include "core/json.h"

namespace perfcal {
namespace {

constexpr double share_for_tuning = 0.6;

void warn_of_missed_pins(const Series& series) {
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
    Session session(common, options);
    // Bad input is refused before the database is created or written.
    Database stored = Database::open_for_reading(common.database_path());
    const Selection selection(options, stored);
    const TuneOptions tuning{.starts_afresh = options.force, .searches_at_pins = false};
    Workshop workshop(session, tuning);
    const auto tune_first = [&](const Workbench& bench) {
        workshop.tune(bench, share_for_tuning * options.budget_s - session.seconds());
        workshop.model(bench, options.budget_s - session.seconds());
    };
    session.measure(selection, options.tunes
                                   ? Workflow{RunKind::calibration,
                                              [&](const auto& all) { workshop.check(all); }, tune_first}
                                   : Runner::workflow(session, RunKind::calibration));

    std::vector<FittedModel> models;
    if (session.database)
        models = fit_run(*session.database, session.run_id, session.inventory.topology.cores);
    session.publish();
    if (!session.was_interrupted) std::ranges::for_each(session.series, warn_of_missed_pins);
    if (session.series.empty() && !session.is_redundant && session.exit_status() == ExitStatus::ok) {
        warn("nothing was measured: what was asked for has no variant on these devices");
    }
    const ActivityTimes activity_times = take_activity_times();
    if (common.json) {
        Json object = summary_json(session, models);
        if (options.tunes) object["tuning"] = tuning_json(workshop);
        if (options.prints_timings) object["timings"] = timings_json(activity_times);
        print_json(object);
    } else {
        print_tuning(workshop);
        print_summary(session, models);
        if (options.prints_timings) print_timings(activity_times);
    }
    return worse(session.exit_status(), lacks_energy(session) ? ExitStatus::incomplete : ExitStatus::ok);
}

}  // namespace perfcal
