#include <sstream>

#include "cli/output.h"
#include "core/json.h"
#include "core/text.h"
#include "formats/parameter_header.h"
#include "serve/query/lookup.h"

namespace perfcal {
namespace {

/// In a calibration or in a search.
bool have_defaults_failed(Database& database, const Group& group, const SeriesResults& subject) {
    const SeriesRecord& record = subject.record;
    const Configuration& defaults = record.constraints.defaults;
    for (const auto* failed : open_failures(group, subject)) {
        if (failed->record.tuning.at(failed->failed_at) == defaults) return true;
    }
    return std::ranges::any_of(
        database.read_searches(record.codelet.name, record.variant), [&](const StoredSearch& search) {
            return is_same_variant(search.record, record) &&
                   std::ranges::any_of(search.evaluations, [&](const EvaluationRecord& evaluation) {
                       return evaluation.failure && evaluation.configuration == defaults;
                   });
        });
}

Expression within(const ValidSizes::Verified& verified, const CodeletInfo& codelet) {
    const std::vector<std::string> names = codelet.size_names();
    std::string text = fmt::format("{} <= {}", join(names, "*"), verified.greatest_volume);
    for (size_t i = 0; i < names.size(); ++i)
        text +=
            fmt::format(" && {0} >= {1} && {0} <= {2}", names[i], verified.least[i], verified.greatest[i]);
    return {text, names, Arithmetic::real};
}

ServedTuning served_tuning(Database& database, const Group& group, const ServedPool& pool) {
    const SeriesRecord& record = pool.record();
    const ValidSizes valid_sizes(pool);
    ServedTuning served{record};
    std::vector<Configuration> all = record.tuning.configurations();
    if (pool.series.front()->is_tuned() && !have_defaults_failed(database, group, *pool.series.front()))
        all.push_back(record.constraints.defaults);
    for (const auto& configuration : all) {
        const ValidSizes::Terms& terms = valid_sizes.terms_of(configuration);
        if (terms.is_wrong || served.conditions.contains(configuration)) continue;
        std::vector<Expression>& conditions = served.conditions[configuration];
        for (const auto& requirement : terms.requirements) conditions.push_back(requirement.condition);
        if (terms.is_tuned) conditions.push_back(within(valid_sizes.verified(), record.codelet));
    }
    return served;
}

}  // namespace

ExitStatus run_export_header(const CommonOptions& common, const QueryOptions& query,
                             const ExportOptions& options) {
    const Destination destination(options.file, common.json);
    Database database = Database::open_for_reading(common.database_path());
    const std::vector<SeriesResults> all = read_asked_series(database, query.codelet, query.devices);
    Group every_series;
    for (const auto& series : all) every_series.push_back(&series);
    std::vector<ServedTuning> tunings;
    const auto pools = served_pools(all, {Clock::host, query.cache, query.loaded});
    std::vector<const ServedPool*> used;
    for (const auto& pool : pools) {
        if (pool.record().tuning.ranges[0].configuration.empty()) continue;
        used.push_back(&pool);
        tunings.push_back(served_tuning(database, every_series, pool));
    }
    warn_about(used, common);
    if (tunings.empty()) {
        const std::string codelet = query.codelet.empty() ? "CODELET" : shell_word(query.codelet);
        warn(fmt::format("{} has no such model with a configuration; if the codelet has tunables, run `{}`",
                         common.database_path().string(),
                         common.on_this_database("perfcal tune " + codelet)));
        if (common.json) print_json({{"functions", Json::array()}, {"file", nullptr}});
        return ExitStatus::incomplete;
    }

    std::ostringstream text;
    const std::vector<std::string> functions = write_parameter_header(text, tunings);
    destination.write([&](std::ostream& out) { out << text.str(); });
    destination.announce(functions.size() == 1 ? functions[0] : counted(functions.size(), "function"),
                         {{"functions", functions}});
    return ExitStatus::ok;
}

}  // namespace perfcal
