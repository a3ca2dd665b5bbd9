#pragma once

#include "formats/results/json_file.h"
#include "formats/results/results.h"

namespace perfcal {

// One for each format. They throw `Error`, and may find no series.

Results read_google_benchmark(const JsonPlace& file, const ResultOptions& options);
Results read_nvbench(const JsonPlace& file, const ResultOptions& options);
Results read_kernel_tuner(const JsonPlace& file, const ResultOptions& options);

Results read_t4(const JsonPlace& file, const ResultOptions& options);

/// Adds the series of a tuner's best evaluation, if any has a time. `problem` may give its size and its
/// device.
void add_best_evaluation(const JsonPlace& problem, const std::string& kernel, Results& results);

/// A model file, or every one below a folder.
Results read_starpu(const std::filesystem::path& path, const ResultOptions& options);

/// One time, from a file that does not say which of its parameters are sizes.
struct Entry {
    std::string codelet;
    std::string device;
    std::vector<std::pair<std::string, int64_t>> numbers;  ///< by name
    std::vector<std::string> traits;                       ///< the other parameters, which make its variant
    double time_us = 0;
    std::pair<int64_t, std::string> benchmark;  ///< tells benchmarks of one name apart, and orders them
};

/// Adds them as series. A number is a size unless it is ever 0 or less, as a device's index is, or comes
/// after four others; those join the variant. Benchmarks that share a name and any of their parameters'
/// values become the codelets NAME, NAME(2) and so on. What cannot be stored is counted as skipped.
void arrange(std::vector<Entry> entries, Results& results);

/// Within the limits of a name, and still unlike any other.
std::string fair_name(std::string_view text);

}  // namespace perfcal
