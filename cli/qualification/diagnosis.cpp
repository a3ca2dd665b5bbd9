#include "cli/qualification/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/backend.h"

namespace perfcal {

Cell chosen_cell(const Series& series, const Sizes& sizes) {
    const bool has_check = series.codelet != nullptr && series.codelet->check;
    return {.sizes = sizes, .with_reference = !has_check || series.record().codelet.flops_at(sizes) <= 3e9};
}

Visit run_alone(Visitor& visitor, Series& series, const Cell& cell, uint32_t seed) {
    Worker worker(executable_for(*series.device));
    return visitor.visit(worker, series, cell,
                         {.seconds = 0.004, .checks = 128, .checking_s = 0.1, .watches_host = true}, seed);
}

std::string try_unoptimised(Visitor& visitor, const Series& series, const Failure& failure, const Cell& cell,
                            uint32_t seed) {
    const bool has_hung = failure.outcome == Outcome::timeout && failure.phase != Phase::compile;
    const bool is_elsewhere = failure.phase != Phase::compile && failure.phase < Phase::execute;
    if (series.variant == nullptr || series.variant->function.is_library || has_hung || is_elsewhere)
        return "";

    Variant plain = *series.variant;
    plain.function.options.emplace_back(
        std::ranges::find(backends, plain.backend, &Backend::name)->unoptimised);
    Series copy = series;
    copy.variant = &plain;
    visitor.compile({&copy});
    const Visit visit = run_alone(visitor, copy, cell, seed);
    const std::string& option = plain.function.options.back();
    if (visit.is_measured()) return fmt::format("it builds and passes with {}", option);
    if (visit.failure() == nullptr) return "";
    const auto& [outcome, phase, cause, output] = *visit.failure();
    return fmt::format("it {} with {}: {}", phase == Phase::compile ? "does not build" : "builds but fails",
                       option, name_of(outcome));
}

}  // namespace perfcal
