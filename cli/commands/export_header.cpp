#include <sstream>

#include "cli/commands/commands.h"
#include "cli/lookup.h"
#include "cli/output.h"
#include "cli/output_file.h"
#include "cli/query.h"
#include "core/json.h"
#include "core/text.h"
#include "formats/parameter_header.h"

namespace perfcal {

ExitStatus run_export_header(const CommonOptions& common, const QueryOptions& query,
                             const ExportOptions& options) {
    const Destination destination(options.file, common.json);
    Database database = Database::open_for_reading(common.database_path());
    const std::vector<SeriesResults> all = read_asked_series(database, query.codelet, query.devices);
    std::vector<SeriesRecord> records;
    for (const auto& pool : served_pools(all, {Clock::host, query.cache, query.loaded})) {
        const SeriesRecord& record = pool.record();
        if (record.tuning.ranges[0].configuration.empty()) continue;
        warn_about(pool);
        records.push_back(record);
    }
    if (records.empty()) {
        const std::string codelet = query.codelet.empty() ? "CODELET" : shell_word(query.codelet);
        warn(fmt::format("{} has no such model with tunables; if the codelet has any, run `{}`",
                         common.database_path().string(),
                         common.on_this_database("perfcal tune " + codelet)));
        if (common.json) print_json({{"functions", Json::array()}, {"file", nullptr}});
        return ExitStatus::incomplete;
    }

    std::ostringstream text;
    const std::vector<std::string> functions = write_parameter_header(text, records);
    destination.write([&](std::ostream& out) { out << text.str(); });
    if (!destination.is_file()) return ExitStatus::ok;
    common.json
        ? print_json({{"functions", functions}, {"file", options.file.string()}})
        : print_line(fmt::format("Wrote {} to {}.",
                                 functions.size() == 1 ? functions[0] : counted(functions.size(), "function"),
                                 options.file.string()));
    return ExitStatus::ok;
}

}  // namespace perfcal
