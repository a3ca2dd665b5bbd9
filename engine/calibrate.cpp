#include "engine/calibration/calibrator.h"
#include "engine/workflows.h"

namespace perfcal::engine {

Calibration calibrate(const Request& request, const Context& context) {
    Calibration result;
    Run run(request, context, result);
    Tuners tuners(run, {.starts_afresh = request.force, .searches_at_pins = false});
    run.until_stopped([&] {
        run.find_series(Purpose::models, !request.tunes);
        if (request.tunes) tuners.check();
        if (!run.start(RunKind::calibration)) return;
        if (!request.tunes) return Calibrator(run, addresses_of(result.series), run.budget).renew();
        tuners.tune(run.budget.minus((1 - share::tuning_before_calibrating) * request.budget_s));
        tuners.model(run.budget);
    });
    result.tunings = tuners.results();
    result.models = run.fit_models();
    run.finish();
    return result;
}

}  // namespace perfcal::engine
