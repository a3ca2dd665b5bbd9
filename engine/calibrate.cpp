#include "engine/calibration/calibrator.h"
#include "engine/health/calibrated_rates.h"
#include "engine/workflows.h"

namespace perfcal::engine {

Calibration calibrate(const Request& request, const Context& context) {
    Calibration result;
    Run run(request, context, result);
    Tuners tuners(run, {.starts_afresh = request.force, .searches_at_pins = false});
    HostPeaks peaks;
    run.until_stopped([&] {
        run.find_series(Purpose::models, /*keeps_workers=*/!request.tunes);
        if (request.tunes) tuners.check_requirements();
        if (!run.start(RunKind::calibration)) return;
        peaks = measure_host_peaks(run);
        if (request.tunes) {
            tuners.tune(
                run.budget.at_most(share::tuning_before_calibrating * request.budget_s - run.elapsed_s()));
            tuners.model(run.budget);
        } else {
            Calibrator(run, addresses_of(result.series), run.budget).measure_what_is_needed();
        }
    });
    result.rates = judge_calibrated_rates(run, peaks);
    run.store(result.rates);
    result.tunings = tuners.results();
    result.models = run.fit_models();
    run.finish();
    return result;
}

}  // namespace perfcal::engine
