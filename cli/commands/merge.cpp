#include "cli/output.h"
#include "core/json.h"
#include "formats/shards/shard.h"

namespace perfcal {

ExitStatus run_merge(const CommonOptions& common, const std::vector<std::filesystem::path>& words) {
    const auto [tally, files, flaws] = merge_files(common, words);
    const std::string database = std::filesystem::absolute(common.database_path());
    Json skipped = Json::array();
    for (const auto& [file, flaw] : flaws) skipped.push_back({{"file", file}, {"reason", flaw}});
    if (common.json) {
        print_json({{"runs_added", tally.added},
                    {"runs_replaced", tally.replaced},
                    {"runs_known", tally.known},
                    {"files_read", files},
                    {"skipped", skipped},
                    {"database", database}});
    } else {
        print_line(fmt::format(
            "Added {} from {} to {}{}{}. Next, `{}`.", counted(tally.added, "run"),
            counted(files - skipped.size(), "file"), database,
            tally.known > 0 ? fmt::format("; {} already there", tally.known) : "",
            tally.replaced > 0 ? fmt::format("; {} replaced by a fuller copy", tally.replaced) : "",
            common.on_this_database("perfcal fleet")));
    }
    return skipped.empty() ? ExitStatus::ok : ExitStatus::incomplete;
}

}  // namespace perfcal
