#include <set>

#include "cli/calibration/runner.h"
#include "cli/calibration/summary.h"
#include "cli/output.h"

namespace perfcal {
namespace {

void warn_of_missed_pins(const Series& series) {
    if (!series.sweep || series.results.failure) return;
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
    session.measure(selection, Runner::workflow(session, RunKind::calibration));

    std::vector<FittedModel> models;
    if (session.database)
        models = fit_run(*session.database, session.run_id, session.inventory.topology.cores);
    if (!session.was_interrupted) std::ranges::for_each(session.series, warn_of_missed_pins);
    if (session.series.empty() && session.exit_status() == ExitStatus::ok) {
        warn("nothing was measured: what was asked for has no variant on these devices");
    }
    common.json ? print_summary_as_json(session, models) : print_summary(session, models);
    return session.exit_status();
}

}  // namespace perfcal
