#include "cli/output.h"
#include "core/json.h"

namespace perfcal {

ExitStatus run_export_starpu(const CommonOptions& common, const QueryOptions& query,
                             const starpu::Options& options) {
    const auto [folder, host, files, bus_files, backup, gaps] = starpu::export_models(common, query, options);
    if (!common.json && !files.empty()) {
        print_line(fmt::format("Wrote {} codelet files and {} bus files for the host {}.",
                               files.size() - bus_files, bus_files, host));
        if (!backup.empty()) print_line(fmt::format("The files as they were are in {}.", backup.string()));
        print_line(fmt::format("Run the application with STARPU_SCHED=dmdas STARPU_PERF_MODEL_DIR={}",
                               shell_word(std::filesystem::absolute(folder).string())));
    }
    return finish_with_gaps(common, gaps, {{"files", files}, {"backup", text_or_null(backup)}});
}

}  // namespace perfcal
