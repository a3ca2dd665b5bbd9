#include "core/records.h"

#include <fmt/format.h>

#include <algorithm>

namespace perfcal {

bool has_same_stack(const SeriesRecord& a, const SeriesRecord& b) {
    return a.device == b.device && a.codelet.source_hash == b.codelet.source_hash;
}

bool has_same_sources(const SeriesRecord& a, const SeriesRecord& b) {
    return have_same_contents(a.sources, b.sources);
}

bool has_same_binary(const SeriesRecord& a, const SeriesRecord& b) {
    // A series that fails early has loaded nothing, and may have compiled nothing.
    const auto agree = [](const Fingerprints& one, const Fingerprints& other) {
        return one.empty() || other.empty() || have_same_contents(one, other);
    };
    return agree(a.libraries, b.libraries) &&
           (!a.build || !b.build || agree(a.build->inputs, b.build->inputs));
}

bool has_same_build(const SeriesRecord& a, const SeriesRecord& b) {
    return has_same_binary(a, b) && (!a.build || !b.build || a.build->environment == b.build->environment);
}

bool is_same_variant(const SeriesRecord& a, const SeriesRecord& b) {
    return has_same_stack(a, b) && a.variant == b.variant && has_same_sources(a, b);
}

bool ran_same_code(const SeriesRecord& a, const SeriesRecord& b) {
    return is_same_variant(a, b) && a.tuning == b.tuning;
}

bool ran_same_code(const SeriesRecord& a, const SeriesRecord& b, const Sizes& sizes) {
    return is_same_variant(a, b) && a.tuning.at(sizes) == b.tuning.at(sizes);
}

void SeriesResults::add(const CellRecord& cell) {
    trials += cell.trials;
    if (const auto* measurement = std::get_if<Measurement>(&cell.result)) {
        for (const auto& timing : measurement->timings) {
            times.push_back({cell.sizes, timing.clock, timing.cache, measurement->verification,
                             summarise(timing), cell.process, measurement->machine_state});
        }
    } else if (const auto* skip = std::get_if<Skipped>(&cell.result)) {
        skipped.emplace_back(cell.sizes, *skip);
    } else if (failures++ == 0) {
        failure = std::get<Failure>(cell.result);
        failed_at = cell.sizes;
        failed_seed = cell.seed;
    }
}

const std::pair<Sizes, Skipped>& SeriesResults::smallest_skip() const {
    return *std::ranges::min_element(skipped, {}, [](const auto& each) { return volume(each.first); });
}

bool SeriesResults::is_tuned() const {
    return run_kind != RunKind::imported &&
           record.tuning.configurations() != std::vector{record.constraints.defaults};
}

bool SeriesResults::has_passed_at(const Sizes& sizes) const {
    return std::ranges::any_of(times, [&](const StoredTime& time) {
        return time.sizes == sizes && time.verification > Verification::guards;
    });
}

std::string series_label(const SeriesRecord& record) {
    return fmt::format("{}/{} on {}", record.codelet.name, record.variant, record.device.id);
}

std::string describe_failure(const Failure& failure, const CodeletInfo& codelet, const Sizes& sizes) {
    const bool has_size = failure.phase > Phase::compile && failure.outcome != Outcome::compile_error;
    return fmt::format("{}{} ({}): {}", name_of(failure.outcome),
                       has_size ? " at " + codelet.describe(sizes) : "", name_of(failure.phase),
                       failure.cause);
}

std::string describe_failure(const SeriesResults& series) {
    return fmt::format("{}: {}", series_label(series.record),
                       describe_failure(series.failure.value(), series.record.codelet, series.failed_at));
}

}  // namespace perfcal
