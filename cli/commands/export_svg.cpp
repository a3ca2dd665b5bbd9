#include "cli/output.h"
#include "core/json.h"
#include "core/text.h"
#include "report/html/page.h"
#include "serve/query/lookup.h"

namespace perfcal {

ExitStatus run_export_svg(const CommonOptions& common, const QueryOptions& query,
                          const ExportOptions& options) {
    const Destination destination(options.file, common.json);
    Database database = Database::open_for_reading(common.database_path());
    const Conditions conditions = query.conditions();
    const Snapshot snapshot(read_asked_series(database, query.codelet, query.devices), database, conditions);
    const std::vector<Figure> figures = make_figures(snapshot, conditions);
    if (figures.empty() || !figures.front().has_extent()) {
        warn(fmt::format("{} has too few such times to plot, which takes two sizes; see `{}`",
                         common.database_path().string(),
                         common.on_this_database("perfcal show " + shell_word(query.codelet))));
        if (common.json) print_json({{"file", nullptr}});
        return ExitStatus::incomplete;
    }
    const std::string picture = html::draw_picture(figures.front(), database);
    destination.write([&](std::ostream& out) { out << picture; });
    destination.announce("the plot", Json::object());
    return ExitStatus::ok;
}

}  // namespace perfcal
