#include "cli/results/results.h"
#include "core/json.h"

namespace perfcal {

ExitStatus run_export_starpu(const CommonOptions& common, const QueryOptions& query,
                             const starpu::Options& options) {
    const auto [folder, host, files, bus_files, backup, gaps] = starpu::export_models(common, query, options);
    if (!common.json && !files.empty()) {
        print_line(fmt::format("Wrote {} and {} for the host {}.",
                               counted(files.size() - bus_files, "model file"),
                               counted(bus_files, "bus file"), host));
        print_starpu_usage(folder, backup);
    }
    return finish_with_gaps(common, gaps, {{"files", files}, {"backup", text_or_null(backup)}});
}

}  // namespace perfcal
