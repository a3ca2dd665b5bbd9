#include "report/html/page_data.h"

#include "report/health.h"
#include "serve/model_store.h"
#include "serve/query/coverage.h"
#include "serve/query/lookup.h"
#include "serve/query/nodes.h"

namespace perfcal::html {
namespace {

/// The two newest labels of one kind of run, if they have a codelet in common.
std::vector<std::string> likely_pair(Database& database, const std::vector<StoredRun>& runs) {
    const auto has_label = [](const StoredRun& run) {
        return !run.record.label.empty() && run.record.kind != RunKind::check;
    };
    const auto later = std::find_if(runs.rbegin(), runs.rend(), has_label);
    const auto earlier = std::find_if(later, runs.rend(), [&](const StoredRun& run) {
        return has_label(run) && run.record.label != later->record.label &&
               run.record.kind == later->record.kind;
    });
    if (earlier == runs.rend()) return {};
    const std::vector<std::string> before = database.read_codelets_of(earlier->id);
    if (std::ranges::find_first_of(before, database.read_codelets_of(later->id)) == before.end()) return {};
    return {earlier->record.label, later->record.label};
}

std::vector<SeriesResults> read_shown(Database& database, const std::vector<StoredRun>& runs, bool is_fleet) {
    std::vector<int64_t> ids;
    for (const auto& run : runs) ids.push_back(run.id);
    if (!is_fleet) return database.read_series_of_runs(ids);
    // Of a fleet, this node's series and the lenders' are enough.
    std::vector<SeriesResults> series = database.read_series();
    std::erase_if(series, [&](const auto& each) { return std::ranges::count(ids, each.run_id) == 0; });
    return series;
}

/// Whatever their labels, since they are about the models of other runs.
std::vector<SeriesResults> read_validations(Database& database) {
    std::vector<int64_t> ids;
    for (const auto& run : database.read_runs()) {
        if (run.record.kind == RunKind::validation) ids.push_back(run.id);
    }
    return database.read_series_of_runs(ids);
}

}  // namespace

PageData::PageData(const Invocation& invocation, const QueryOptions& query,
                   const std::vector<std::string>& sides)
    : side(find_side_or_all(sides.empty() ? "" : sides.back(), invocation)),
      database(Database::open_for_reading(side.database)),
      conditions(query.conditions()),
      listed_runs(side.runs) {
    check_device_words(query.devices, database);
    const bool is_fleet = runs_by_host(side.runs).size() > 1;
    const std::vector<std::string> pair =
        sides.empty() && !is_fleet && query.devices.empty() ? likely_pair(database, side.runs) : sides;
    if (pair.size() == 2) compared.emplace(invocation, CompareOptions{pair[0], pair[1], {}, query.devices});
    if (sides.size() == 2) {
        const std::vector<StoredRun> earlier = find_side(pair[0], invocation).runs;
        listed_runs.insert(listed_runs.begin(), earlier.begin(), earlier.end());
    }
    std::vector<StoredChecks> checked = database.read_checks(side.runs);
    keep_devices(checked, query.devices);
    standings = standings_of(checked);
    if (is_fleet) {
        for (const auto& [host, standing] : standings) fleet.add_standing(host, standing);
        nodes = read_nodes(side.database, side.runs);
        groups = group_nodes(nodes);
        for (const auto& group : groups) fleet.add_group(group);
    }

    std::vector<SeriesResults> series = read_shown(database, side.runs, is_fleet);
    std::erase_if(series, [&](const auto& each) { return !is_wanted(query.devices, each.record.device); });
    snapshot.emplace(std::move(series), database, conditions);
    figures = make_figures(*snapshot, conditions);
    latest = latest_series(snapshot->series());

    const std::vector<SeriesResults> validations = read_validations(database);
    for (const auto& model : snapshot->models()) {
        for (const auto& variant : model.variants) {
            qualities[&variant] = {load_report(database, variant.pool),
                                   stored_validation(variant.pool, variant.table, validations)};
        }
    }
}

}  // namespace perfcal::html
