#include "core/error.h"
#include "engine/sizes/size_grid.h"
#include "engine/workflows.h"

namespace perfcal::engine {
namespace {

/// Throws `Error` if the devices have variants, and none of them can be tuned.
void keep_tunable(std::deque<Series>& all, const TuneRequest& request) {
    const bool has_asked_series =
        std::ranges::any_of(all, [](const Series& series) { return !series.implied_up_to; });
    std::erase_if(all, [](const Series& series) { return series.variant == nullptr; });
    if (all.empty() && has_asked_series) throw Error("a transfer has nothing to tune; name a codelet");
    if (all.empty()) return;
    const std::string first = series_label(all.front().record());
    std::erase_if(all, [&](const Series& series) {
        return !is_tunable(series) ||
               (!request.variant.empty() && series.record().variant != request.variant);
    });
    if (!all.empty()) return;
    if (!request.variant.empty())
        throw Error("no variant named '{}' has tunables on these devices; see `perfcal codelets --json`",
                    request.variant);
    throw Error("{} has nothing to tune; give a variant `tunables = {{ BLOCK = [256, 128] }}`", first);
}

}  // namespace

Calibration tune(const Request& request, const TuneRequest& tuning, const Context& context) {
    Calibration result;
    Run run(request, context, result);
    Tuners tuners(run, tuning);
    run.until_stopped([&] {
        run.find_series(Purpose::models);
        keep_tunable(result.series, tuning);
        tuners.check_requirements();
        if (!run.start(RunKind::tuning)) return;
        const bool has_one_size = std::ranges::all_of(result.series, [](const Series& each) {
            return listed_sizes(each.record().codelet.sizes).size() == 1;
        });
        const double models_s =
            (has_one_size ? share::one_size_after_tuning : share::models_after_tuning) * request.budget_s;
        tuners.tune(run.budget.minus(models_s));
        tuners.drop_untuned();
        // A winner is served only as far as its model reaches, and Python's functions are slow to get there.
        const bool takes_the_rest = std::ranges::any_of(result.series, &Series::is_python);
        tuners.model(tuning.is_unbounded() ? Budget(run.executor, models_s)
                                           : run.budget.at_most(takes_the_rest ? INFINITY : models_s));
    });
    result.tunings = tuners.results();
    result.models = run.fit_models();
    run.finish();
    return result;
}

}  // namespace perfcal::engine
