#include "cli/results/results.h"
#include "cli/terminal/table.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {

void print_report(const ModelReport& report, const CodeletInfo& codelet) {
    constexpr size_t most_listed = 8;
    const FamilyFit& chosen = report.chosen;
    print_line(fmt::format(
        "Model:       {}; {}", name_of(chosen.family),
        chosen.error ? fmt::format("cross-validated error {} at the median, {} at the 90th percentile",
                                   percent(chosen.error->median), percent(chosen.error->p90))
                     : "too few sizes to tell its error"));
    print_line(fmt::format("Formula:     time_us = {}", chosen.formula));

    std::vector<std::string> others;
    bool has_lower_median = false;
    for (const auto& each : report.contenders) {
        if (each.family == chosen.family) continue;
        others.push_back(fmt::format("{} {}", name_of(each.family), error_text(each)));
        has_lower_median |= each.error && chosen.error && each.error->median < chosen.error->median;
    }
    if (!others.empty()) print_line("Not chosen:  " + join(others, ", "));
    if (has_lower_median) {
        print_line(fmt::format("             These are medians. The choice goes by the mean error, and {}.",
                               chosen.family == Family::learned ? "favours learned when sizes are few"
                                                                : "favours the simpler family"));
    }

    std::vector<std::string> breakpoints;
    for (const auto& [below, above, factor] : report.breakpoints) {
        breakpoints.push_back(fmt::format("{}={:.0f}..{:.0f} (x{:.2f})", join(codelet.size_names(), "*"),
                                          below, above, factor));
    }
    print_line("Breakpoints: " + (breakpoints.empty() ? "none" : join(breakpoints, "; ")));

    std::vector<std::string> outliers;
    for (const auto& sizes : report.outliers) outliers.push_back(codelet.describe(sizes));
    if (!outliers.empty()) print_line("Outliers:    " + some_of(outliers, most_listed, "; "));
}

void print_starpu_usage(const std::filesystem::path& folder, const std::filesystem::path& backup) {
    if (!backup.empty()) print_line(fmt::format("The files as they were are in {}.", backup.string()));
    print_line(fmt::format("Run the application with STARPU_SCHED=dmdas STARPU_PERF_MODEL_DIR={}",
                           shell_word(std::filesystem::absolute(folder).string())));
}

void print_ranges(const Tuning& tuning, const CodeletInfo& codelet, const Configuration& baseline) {
    for (const auto& [sizes, configuration] : describe(tuning, codelet)) {
        if (configuration.empty()) continue;
        print_line(fmt::format("  {}: {}{}", sizes, describe(configuration),
                               configuration == baseline ? " (the default)" : ""));
    }
}

void print_fitted(const std::vector<FittedModel>& models) {
    Table table({"codelet", "device", "variant", "clock", "cache", ">sizes", "model", ">median error"});
    for (const auto& [record, clock, cache, points, report] : models) {
        table.add({record.codelet.name, record.device.id, record.variant, std::string(name_of(clock)),
                   std::string(name_of(cache)), std::to_string(points),
                   std::string(name_of(report.chosen.family)), error_text(report.chosen)});
    }
    table.print();
}

}  // namespace perfcal
