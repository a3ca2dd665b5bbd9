#include "formats/results/results.h"

#include "core/json.h"
#include "core/text.h"
#include "formats/results/readers.h"
#include "formats/starpu/model_file.h"
#include "host/chunks.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

Results read_json_results(const fs::path& path, const ResultOptions& options) {
    const nlohmann::json root = read_json_file(path);
    const JsonPlace file{root, path.string()};
    if (file.has("cache") && file.has("tune_params_keys")) return read_kernel_tuner(file, options);
    if (file.has("results") && !file.has("benchmarks")) return read_t4(file, options);
    if (file.has("benchmarks") && file.has("devices")) return read_nvbench(file, options);
    if (file.has("benchmarks")) return read_google_benchmark(file, options);
    throw Error(
        "{} is JSON, but not that of Google Benchmark, nvbench, a Kernel Tuner cache or T4; convert it to "
        "CSV",
        path.string());
}

Results read_any(const fs::path& path, const ResultOptions& options) {
    if (is_json_file(path)) return read_json_results(path, options);
    if (!options.time.empty())
        throw Error("--time is for JSON files, and {} is not one; leave it out", path.string());
    if (fs::is_directory(path) || starpu::is_model_text(start_of(path))) return read_starpu(path, options);
    if (start_of(path).starts_with("SQLite format"))
        throw Error("{0} is a database; `perfcal merge {0}` adds it to this one", path.string());
    Results results{"CSV"};
    CsvOptions csv = options.csv;
    csv.on_skipped = [&](size_t rows, const std::string& reason) { results.skipped[reason] = rows; };
    results.series = read_measurements(path, csv);
    return results;
}

}  // namespace

bool is_json_file(const fs::path& path) {
    return start_of_json(start_of(path)) != std::string_view::npos;
}

Results read_results(const fs::path& path, const ResultOptions& options) {
    Results results = read_any(path, options);
    if (!results.series.empty()) return results;
    std::vector<std::string> reasons;
    for (const auto& [reason, count] : results.skipped)
        reasons.push_back(fmt::format("{}: {}", count, reason));
    throw Error("{} has no times to import{}; run the benchmark again, or name another file", path.string(),
                reasons.empty() ? "" : " (rows skipped, " + join(reasons, "; ") + ")");
}

}  // namespace perfcal
