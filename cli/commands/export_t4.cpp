#include <sstream>

#include "cli/output.h"
#include "core/json.h"
#include "core/text.h"
#include "engine/pins.h"
#include "formats/t4_file.h"
#include "serve/query/lookup.h"

namespace perfcal {
namespace {

/// Those of the code that was last tuned. Throws `Error` if they are of several variants or devices.
std::vector<StoredSearch> searches_asked_for(Database& database, const std::string& name,
                                             const QueryOptions& query) {
    std::vector<StoredSearch> searches = database.read_searches(name, query.variant);
    std::erase_if(searches,
                  [&](const StoredSearch& each) { return !is_wanted(query.devices, each.record.device); });
    std::set<std::string> labels;
    for (const auto& each : searches) labels.insert(series_label(each.record));
    if (labels.size() > 1)
        throw Error("a T4 file holds one search, and there are {}; choose with --device and --variant",
                    some_names(labels));
    if (searches.empty()) return searches;
    const SeriesRecord newest = searches.back().record;
    std::erase_if(searches, [&](const StoredSearch& each) { return !is_same_variant(each.record, newest); });
    return searches;
}

/// Those at the sizes that were named, or else where there are the most. A failure at any size counts.
std::vector<EvaluationRecord> evaluations_at_one_size(const std::vector<StoredSearch>& searches,
                                                      const QueryOptions& query) {
    const CodeletInfo& codelet = searches.back().record.codelet;
    const engine::Pins pins(query.sizes, "");
    pins.require_use({codelet});
    std::map<Sizes, std::vector<EvaluationRecord>> by_size;
    for (const auto& search : searches) {
        for (const auto& each : search.evaluations) by_size[each.sizes].push_back(each);
    }
    const std::vector<Sizes> named = pins.of(codelet);
    if (named.size() > 1)
        throw Error("a T4 file holds one size, and several were named; give each dimension one value");
    const Sizes sizes =
        !named.empty() ? named[0] : std::ranges::max_element(by_size, {}, [](const auto& each) {
                                        return each.second.size();
                                    })->first;
    std::vector<EvaluationRecord> chosen = by_size[sizes];
    std::set<Configuration> tried;
    for (const auto& each : chosen) tried.insert(each.configuration);
    for (const auto& [other, evaluations] : by_size) {
        std::ranges::copy_if(evaluations, std::back_inserter(chosen), [&](const EvaluationRecord& each) {
            return each.sizes != sizes && each.failure && each.failure->outcome == Outcome::wrong_result &&
                   tried.contains(each.configuration);
        });
    }
    return chosen;
}

}  // namespace

ExitStatus run_export_t4(const CommonOptions& common, const QueryOptions& query,
                         const ExportOptions& options) {
    const Destination destination(options.file, common.json);
    Database database = Database::open_for_reading(common.database_path());
    check_device_words(query.devices, database);
    const std::vector<StoredSearch> searches =
        searches_asked_for(database, CodeletFinder(database).name_of(query.codelet), query);
    const auto evaluations =
        searches.empty() ? std::vector<EvaluationRecord>{} : evaluations_at_one_size(searches, query);
    if (evaluations.empty()) {
        warn(fmt::format("{} has no such search; run `{}`", common.database_path().string(),
                         common.on_this_database("perfcal tune " + shell_word(query.codelet))));
        if (common.json) print_json({{"results", 0}, {"file", nullptr}});
        return ExitStatus::incomplete;
    }
    const SeriesRecord& record = searches.back().record;
    std::ostringstream text;
    const size_t count = write_t4(text, record, evaluations);
    destination.write([&](std::ostream& out) { out << text.str(); });
    destination.announce(fmt::format("{} of {} at {}", counted(count, "configuration"), series_label(record),
                                     record.codelet.describe(evaluations[0].sizes)),
                         {{"results", count}});
    return ExitStatus::ok;
}

}  // namespace perfcal
