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
            "Added {} runs from {} files to {}{}{}. Next, `{}`.", tally.added, files - skipped.size(),
            database, tally.known > 0 ? fmt::format("; {} were there already", tally.known) : "",
            tally.replaced > 0 ? fmt::format("; {} were replaced by fuller copies", tally.replaced) : "",
            common.on_this_database("perfcal fleet")));
    }
    return skipped.empty() ? ExitStatus::ok : ExitStatus::incomplete;
}

}  // namespace perfcal
