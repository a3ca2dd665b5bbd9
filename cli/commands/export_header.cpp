#include <sstream>

#include "cli/commands/commands.h"
#include "cli/lookup.h"
#include "cli/output.h"
#include "cli/query.h"
#include "core/json.h"
#include "formats/parameter_header.h"

namespace perfcal {

ExitStatus run_export_header(const CommonOptions& common, const QueryOptions& query,
                             const ExportOptions& options) {
    const bool is_to_terminal = options.is_to_terminal(common);
    Database database = Database::open_for_reading(common.database_path());
    check_device_words(query.devices, database);
    std::vector<std::string> codelets;
    if (!query.codelet.empty()) codelets.push_back(CodeletFinder(database).name_of(query.codelet));
    const std::vector<SeriesResults> all = database.read_series(codelets);
    std::vector<SeriesRecord> records;
    for (const auto& pool : served_pools(all, {Clock::host, query.cache, query.loaded})) {
        const SeriesRecord& record = pool.record();
        if (!is_wanted(query.devices, record.device) || record.tuning.ranges[0].configuration.empty())
            continue;
        warn_about(pool);
        records.push_back(record);
    }
    if (records.empty()) {
        warn(fmt::format("{} has no such model with tunables; run `perfcal tune {}`",
                         common.database_path().string(), codelets.empty() ? "CODELET" : codelets[0]));
        if (common.json) print_json({{"functions", Json::array()}, {"file", nullptr}});
        return ExitStatus::incomplete;
    }

    std::ostringstream text;
    const std::vector<std::string> functions = write_parameter_header(text, records);
    options.write(common, [&](std::ostream& out) { out << text.str(); });
    if (is_to_terminal) return ExitStatus::ok;
    common.json ? print_json({{"functions", functions}, {"file", options.file.string()}})
                : print_line(fmt::format(
                      "Wrote {} to {}.",
                      functions.size() == 1 ? functions[0] : fmt::format("{} functions", functions.size()),
                      options.file.string()));
    return ExitStatus::ok;
}

}  // namespace perfcal
