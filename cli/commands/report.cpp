#include "cli/output.h"
#include "core/json.h"
#include "core/units.h"
#include "report/html/page.h"

namespace perfcal {

ExitStatus run_report(const CommonOptions& common, const QueryOptions& query, const ReportOptions& options) {
    const Destination destination(options.file, common.json);
    html::PageData data(common, query, options.sides);
    if (data.side.runs.empty()) {
        warn(fmt::format("{} has no runs to report on; run `{}` first", data.side.database.string(),
                         common.on_this_database("perfcal calibrate")));
        if (common.json) print_json({{"file", nullptr}, {"bytes", 0}, {"grade", nullptr}});
        return ExitStatus::incomplete;
    }
    const std::string page = html::draw_page(data);
    destination.write([&](std::ostream& out) { out << page; });
    if (!destination.is_file()) return ExitStatus::ok;

    const auto grounds = html::judge(data);
    if (common.json) {
        print_json(
            {{"file", options.file.string()}, {"bytes", page.size()}, {"grade", grounds.front().first}});
    } else {
        for (const auto& [grade, words] : grounds) print_line(words);
        print_line(fmt::format("Wrote {} ({}).", options.file.string(),
                               format_bytes(static_cast<double>(page.size()))));
    }
    return ExitStatus::ok;
}

}  // namespace perfcal
