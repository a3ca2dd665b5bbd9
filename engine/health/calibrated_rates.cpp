#include "engine/health/calibrated_rates.h"

#include "host/installation.h"

namespace perfcal::engine {
namespace {

/// A user's codelet may have a built-in's name.
bool is_of(const Series& series, const RatedCodelet& rated) {
    if (series.record().codelet.name != rated.codelet) return false;
    std::error_code absent;
    return series.codelet == nullptr ||
           std::filesystem::equivalent(series.codelet->manifest, built_in_manifests().at(rated.codelet),
                                       absent);
}

bool has_a_product(const Run& run, const DeviceInfo& device) {
    return std::ranges::any_of(run.result.series, [&](const Series& series) {
        return series.device == &device &&
               std::ranges::any_of(rated_codelets(), [&](const RatedCodelet& rated) {
                   return is_gemm(rated.workload) && is_of(series, rated);
               });
    });
}

/// One visit may have met a bad moment, and a product is no faster for being small.
double highest_rate(const Series& series) {
    double highest = 0;
    for (const auto& time : series.shown_times())
        highest = std::max(highest, rate_of(series.record().codelet, time.sizes, time.summary.median_us));
    return highest;
}

struct Best {
    const Series* series = nullptr;
    RateTrial trial;
};

Best best_trial(const Run& run, const DeviceInfo& device, const RatedCodelet& rated) {
    Best best;
    for (const auto& series : run.result.series) {
        if (series.device != &device || series.results.failure || series.implied_up_to ||
            !is_of(series, rated))
            continue;
        const StoredTime* top = series.top_time(run.request.caches.front());
        if (top == nullptr) continue;
        const double rate = rate_of(series.record().codelet, top->sizes, top->summary.median_us);
        if (rate > best.trial.usual_rate)
            best = {&series,
                    {.time_us = top->summary.median_us,
                     .rate = is_gemm(rated.workload) ? highest_rate(series) : rate,
                     .usual_rate = rate,
                     .is_disturbed = top->summary.doubts != 0 || top->machine_state.load > 0}};
    }
    return best;
}

}  // namespace

HostPeaks measure_host_peaks(Run& run) {
    HostPeaks peaks;
    const Budget unbounded(run.executor, INFINITY);
    for (const auto& device : run.result.inventory.devices) {
        if (device.identity.backend != host_backend || !has_a_product(run, device)) continue;
        DeviceHandle handle(run, device, unbounded);
        for (const auto kind : peaks_of(device)) {
            HostLoop loop(run, handle, kind);
            run.compile_host_code({&loop.series}, run.budget);
            run_overlapped(run, {loop.ladder.job(run.budget)});
            // A disturbed peak would make a slow product look sound. With none, no rate is expected.
            peaks[{&device, kind}] = best_rate(loop.ladder.trials);
        }
    }
    return peaks;
}

std::vector<HealthCheck> judge_calibrated_rates(const Run& run, const HostPeaks& peaks) {
    std::vector<HealthCheck> checks;
    for (const auto& device : run.result.inventory.devices) {
        for (const auto& rated : rated_codelets()) {
            const auto [series, trial] = best_trial(run, device, rated);
            if (series == nullptr) continue;
            const auto peak = peaks.find({&device, peak_for(*series)});
            if (auto check =
                    judge_calibrated_rate(rated, device, trial,
                                          {.fp64_gflop_per_s = peak != peaks.end() ? peak->second : 0,
                                           .is_narrow = peak_for(*series) == HostLoop::Kind::narrow_peak}))
                mention_narrow_code(checks.emplace_back(std::move(*check)), *series);
        }
    }
    return checks;
}

}  // namespace perfcal::engine
