#pragma once

#include "cli/delivery.h"
#include "cli/measuring.h"
#include "report/model_text.h"
#include "report/plot/figure.h"

namespace perfcal {

// How a calibration went.

/// Failures first, then a table of rates, in about a screen.
void print_summary(const engine::Calibration& run, const CommonOptions& common,
                   const CalibrateOptions& options);

Json summary_json(const engine::Calibration& run, const CalibrateOptions& options);

// What a calibration says beside its rates: what was current, what is in doubt, energy, and where the time
// went.

void print_notes(const engine::Calibration& run, const CalibrateOptions& options);

/// The same of one series, as keys of its result.
Json notes_json(const engine::Series& series, const CalibrateOptions& options);

/// Whether energy was asked for, and some codelet has no model of it.
bool lacks_energy(const engine::Calibration& run, const CalibrateOptions& options);

void print_timings(const ActivityTimes& activity_times);
Json timings_json(const ActivityTimes& activity_times);

/// The checks' table, with identical devices as one where they agree; then what is unknown, and the findings.
std::string checks_text(const std::vector<HealthCheck>& checks, const Inventory& inventory);

/// Each finding and each reason that a check was prevented, with its next step.
std::vector<std::string> finding_lines(const std::vector<HealthCheck>& checks);

// How tuning went.

/// `best`, `trace`, `results` and `not_run`.
Json tuning_json(const engine::Tunings& tunings);

void print_tuning(const engine::Tunings& tunings);

// Comparisons and models.

/// Prints it, writes the files that were asked for, and returns the verdict's status. `more` adds to the
/// JSON.
ExitStatus deliver_comparison(const CommonOptions& common, const Delivery& options,
                              const RunComparison& comparison, const Json& more);

/// The choice, its formula and error, the other families, and any breakpoints and outliers.
void print_report(const ModelReport& report, const CodeletInfo& codelet);

/// A line for each range; none if the variant has no tunables.
void print_ranges(const Tuning& tuning, const CodeletInfo& codelet, const Configuration& baseline = {});

/// How to use a folder of StarPU's models that has just been written.
void print_starpu_usage(const std::filesystem::path& folder, const std::filesystem::path& backup);

/// One line for each.
void print_fitted(const std::vector<FittedModel>& models);

/// Time against size on logarithmic axes, in 80 columns of ASCII, with a key and any crossovers.
void print_figure(const Figure& figure);

}  // namespace perfcal
