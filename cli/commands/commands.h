#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "db/invocation.h"
#include "engine/request.h"
#include "formats/manifest_draft.h"
#include "formats/measurement_table.h"
#include "formats/results/store.h"
#include "formats/starpu/export/export.h"
#include "serve/query/compared_sides.h"
#include "serve/query/gaps.h"

namespace perfcal {

struct CommonOptions : Invocation {
    bool json = false;
    CsvOptions csv;
};

struct ImportOptions : ImportSettings {
    std::filesystem::path file;
    std::string codelet;
    std::string device;
    std::string time;
    std::string host;
};

struct CalibrateOptions : engine::Request {
    std::filesystem::path shard_folder;  ///< if given, the run goes there and not into the database
    bool prints_timings = false;
};

struct TuneOptions : engine::TuneRequest {
    std::filesystem::path replay;
};

enum class OutputFormat { text, json, markdown, junit, prometheus };
constexpr auto names(OutputFormat /*tag*/) {
    return std::array{"text", "json", "markdown", "junit", "prometheus"};
}

/// Where a comparison or a check goes.
struct Delivery {
    std::vector<OutputFormat> offered{OutputFormat::text, OutputFormat::json, OutputFormat::markdown,
                                      OutputFormat::junit};
    std::optional<OutputFormat> format;  ///< of the files, or of standard output if there are none
    std::vector<std::filesystem::path> files;
};

struct QualifyOptions : engine::QualifyRequest {
    Delivery delivery;
};

struct CheckOptions : engine::CheckRequest {
    Delivery delivery{
        {OutputFormat::text, OutputFormat::json, OutputFormat::junit, OutputFormat::prometheus}};
};

struct ReportOptions {
    std::vector<std::string> sides;  ///< none for all runs, and two for a comparison
    std::filesystem::path file = "perfcal-report.html";
};

struct FleetOptions {
    std::string runs;                     ///< as a side of a comparison; empty for all
    std::optional<std::string> expected;  ///< a list of nodes, or a file of one
};

struct PruneOptions {
    double least_age_s = 0;
    bool takes_labelled = false;
    bool is_confirmed = false;
};

struct ReproOptions {
    std::vector<std::string> words;  ///< a run, a codelet, or both
    std::string variant;
    std::filesystem::path folder;
};

struct NewOptions : DraftRequest {
    std::filesystem::path folder;
};

struct ExportOptions {
    std::filesystem::path file;  ///< empty for standard output
    std::optional<std::string> label;
    bool has_samples = false;
};

enum class Objective { time, energy };
constexpr auto names(Objective /*tag*/) {
    return std::array{"time", "energy"};
}

struct PlaceOptions {
    std::vector<std::string> queues;  ///< "cuda0=5ms"
    std::string data_on;              ///< empty for the host
    bool results_stay = false;
    Objective objective = Objective::time;
};

struct PlanOptions {
    std::string application;         ///< empty for a graph in a file
    std::vector<std::string> words;  ///< the file, or the application's sizes
    std::filesystem::path trace;
    std::optional<int> cores;
    std::optional<double> overhead_us;
};

ExitStatus run_calibrate(const CommonOptions& common, const CalibrateOptions& options);
ExitStatus run_check(const CommonOptions& common, const CalibrateOptions& measuring,
                     const CheckOptions& options);
ExitStatus run_check_history(const CommonOptions& common, const std::vector<std::string>& devices);
ExitStatus run_codelets(const CommonOptions& common, const std::vector<std::string>& codelets);
ExitStatus run_compare(const CommonOptions& common, const CompareOptions& options, const Delivery& delivery);
ExitStatus run_db_backup(const CommonOptions& common, const std::filesystem::path& file);
ExitStatus run_db_check(const CommonOptions& common);
ExitStatus run_db_prune(const CommonOptions& common, const PruneOptions& options);
ExitStatus run_devices(const CommonOptions& common);
ExitStatus run_export_csv(const CommonOptions& common, const QueryOptions& query,
                          const ExportOptions& options);
ExitStatus run_export_header(const CommonOptions& common, const QueryOptions& query,
                             const ExportOptions& options);
ExitStatus run_export_starpu(const CommonOptions& common, const QueryOptions& query,
                             const starpu::Options& options);
ExitStatus run_export_svg(const CommonOptions& common, const QueryOptions& query,
                          const ExportOptions& options);
ExitStatus run_export_t4(const CommonOptions& common, const QueryOptions& query,
                         const ExportOptions& options);
ExitStatus run_feedback(const CommonOptions& common, const QueryOptions& options, bool clears);
ExitStatus run_fit(const CommonOptions& common, const std::vector<std::string>& codelets,
                   const std::vector<std::string>& devices);
ExitStatus run_fleet(const CommonOptions& common, const FleetOptions& options);
ExitStatus run_history(const CommonOptions& common, const QueryOptions& options);
ExitStatus run_import(const CommonOptions& common, const ImportOptions& options);
ExitStatus run_learn_starpu(const CommonOptions& common, const engine::LearnRequest& request);
ExitStatus run_merge(const CommonOptions& common, const std::vector<std::filesystem::path>& words);
ExitStatus run_new(const CommonOptions& common, const NewOptions& options);
ExitStatus run_place(const CommonOptions& common, const QueryOptions& asked, const PlaceOptions& options);
ExitStatus run_plan(const CommonOptions& common, const QueryOptions& query, const PlanOptions& options);
ExitStatus run_predict(const CommonOptions& common, const QueryOptions& options);
ExitStatus run_qualify(const CommonOptions& common, const CalibrateOptions& measuring,
                       const QualifyOptions& options);
ExitStatus run_report(const CommonOptions& common, const QueryOptions& query, const ReportOptions& options);
ExitStatus run_repro(const CommonOptions& common, const CalibrateOptions& measuring,
                     const ReproOptions& options);
ExitStatus run_runs(const CommonOptions& common);
ExitStatus run_show(const CommonOptions& common, const QueryOptions& options);
ExitStatus run_tune(const CommonOptions& common, CalibrateOptions measuring, TuneOptions options);
ExitStatus run_validate(const CommonOptions& common, const CalibrateOptions& options, int points);

/// Does what the words say, of which the first is the program's name, and returns the exit status.
int run_command_line(const std::vector<std::string>& words);

}  // namespace perfcal
