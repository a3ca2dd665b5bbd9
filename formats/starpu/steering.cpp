#include "formats/starpu/steering.h"

#include <fmt/format.h>

namespace perfcal::starpu {
namespace {

/// More than any run has, so that StarPU keeps such an entry, and perfcal knows it again.
constexpr int64_t made_up_samples = 1'000'000'000;

/// So long that the entry still keeps tasks away once the others are calibrated.
constexpr double made_up_us = 1e10;

/// StarPU saves only as many implementations as it has seen, from the first. One that ran while an earlier
/// one could not would be lost. This is its usual limit.
constexpr size_t usual_implementations = 4;

/// A flat one, for a model that is a power law. Its sums agree, since StarPU fits it again from them.
std::string made_up_law() {
    const auto count = static_cast<double>(made_up_samples);
    return fmt::format("0 {} {} 0 {} 0 {} 1 {}", count, count * std::log(made_up_us), made_up_us,
                       made_up_samples, int64_t{1} << 60);
}

}  // namespace

std::string Steering::file_text() const {
    size_t count = usual_implementations;
    for (const Arch& arch : avoided) count = std::max(count, arch.implementation + 2);
    ModelFile file;
    for (Arch arch : devices) {
        Combination& combination =
            file.emplace_back(Combination{{{static_cast<int>(arch.type), arch.index}}});
        for (arch.implementation = 0; arch.implementation < count; ++arch.implementation) {
            Implementation& implementation = combination.implementations.emplace_back();
            const bool is_avoided = avoided.contains(arch);
            if (is_avoided) implementation.power_law = made_up_law();
            if (!is_avoided && !keeping_first.contains(arch)) continue;
            for (const auto& [footprint, size] : sizes) {
                implementation.entries[footprint] = Implementation::Line::of(
                    footprint, {.size = size, .mean_us = is_avoided ? made_up_us : 0},
                    is_avoided ? made_up_samples : 0);
            }
        }
    }
    return model_text(file);
}

bool Steering::has_made_up(const Arch& arch, uint32_t footprint, int64_t samples) const {
    return samples >= made_up_samples ||
           (samples == 0 && keeping_first.contains(arch) && sizes.contains(footprint));
}

Properties steering_variables(const std::filesystem::path& folder, const std::string& host,
                              Outliers outliers) {
    return {
        {"STARPU_SCHED", "dmda"},
        {"STARPU_CALIBRATE", "1"},
        {"STARPU_CALIBRATE_MINIMUM", std::to_string(trusted_samples)},
        // In percent, and 50 by default: a time this far from the mean is dropped, and so is a mean that most
        // miss.
        {"STARPU_HISTORY_MAX_ERROR", outliers == Outliers::kept ? "1000000000" : "50"},
        {"STARPU_BUS_CALIBRATE", "0"},
        {"STARPU_HOSTNAME", host},
        {"STARPU_PERF_MODEL_DIR", folder},
        // StarPU 1.4 looks in these too, and saves over whatever it finds.
        {"STARPU_PERF_MODEL_PATH", ""},
        {"STARPU_HOME", folder},
        {"XDG_CACHE_HOME", folder},
    };
}

}  // namespace perfcal::starpu
