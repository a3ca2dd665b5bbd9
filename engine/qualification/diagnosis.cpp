#include "engine/qualification/diagnosis.h"

#include "core/backend.h"

namespace perfcal::engine {
namespace {

/// Empty if it has no source, or the failure is not its source's.
std::string try_unoptimised(Run& run, const Budget& budget, const Series& series, const Cell& cell) {
    const Failure& failure = series.results.failure.value();
    const bool has_hung = failure.outcome == Outcome::timeout && failure.phase != Phase::compile;
    const bool is_elsewhere = failure.phase != Phase::compile && failure.phase < Phase::execute;
    if (series.variant == nullptr || series.variant->program.is_prebuilt() || series.is_python() ||
        has_hung || is_elsewhere)
        return "";

    Variant plain = *series.variant;
    plain.program.options.emplace_back(
        std::ranges::find(backends, plain.program.toolchain == Toolchain::host ? host_backend : plain.backend,
                          &Backend::name)
            ->unoptimised);
    Series copy = series;
    copy.variant = &plain;
    if (!copy.oracles.empty()) copy.oracles.back().variant = &plain;
    run.compile_host_code({&copy}, budget);
    const Visit visit = run_alone(run, budget, copy, cell, series.results.failed_seed);
    const std::string& option = plain.program.options.back();
    if (visit.is_measured()) return fmt::format("it builds and passes with {}", option);
    if (visit.failure() == nullptr) return "";
    return fmt::format("it {} with {}: {}",
                       visit.failure()->phase == Phase::compile ? "does not build" : "builds but fails",
                       option, name_of(visit.failure()->outcome));
}

}  // namespace

Visit run_alone(Run& run, const Budget& budget, Series& series, const Cell& cell, uint32_t seed) {
    const Sampling thorough{.seconds = 0.004, .checks = 128, .checking_s = 0.1, .watches_host = true};
    return DeviceHandle(run, *series.device, budget).measure(series, cell, thorough, seed);
}

void diagnose(Run& run, const Budget& budget, Series& series) {
    SeriesResults& results = series.results;
    const Cell cell = *std::ranges::find(series.cells, results.failed_at, &Cell::sizes);
    run.observer.on_detail("examining " + results.record.codelet.name);
    const std::string unoptimised = try_unoptimised(run, budget, series, cell);
    if (!unoptimised.empty()) results.record.details[when_unoptimised] = unoptimised;
    // Another kernel may have spoilt the process that it failed in.
    if (results.failure.value().phase > Phase::compile && results.failure->outcome != Outcome::timeout) {
        const Visit visit = run_alone(run, budget, series, cell, results.failed_seed);
        if (visit.skipped() == nullptr) {
            results.record.details[when_alone] = visit.is_measured() ? "it passes" : "it fails again";
            run.store(series, visit.record);
        }
    }
    run.writer->update(results.record);
}

}  // namespace perfcal::engine
