#include "core/json.h"

#include "models/comparison/differences.h"
#include "report/comparison/sections.h"

namespace perfcal {
namespace {

Json side_json(const RunSet& set) {
    Json ids = Json::array();
    for (const auto& run : set.runs) ids.push_back(run.id);
    const StoredRun& newest = set.newest();
    return {{"name", set.name},
            {"run_ids", ids},
            {"kind", newest.record.kind},
            {"host", newest.record.host},
            {"started_at", newest.started_at}};
}

Json side_json(const CellChange::Side& side) {
    return {{"time_us", side.time_us},
            {"processes", side.processes},
            {"clock_mhz", side.clock_mhz > 0 ? Json(side.clock_mhz) : Json()}};
}

Json finding(std::string_view kind, const SeriesRecord& record, const Sizes& sizes) {
    Json row{{"kind", kind}};
    row.update(series_json(record));
    row["sizes"] = sizes_json(record.codelet, sizes);
    return row;
}

Json failure_finding(const SeriesResults& series) {
    Json row = finding(name_of(series.failure.value().outcome), series.record, series.failed_at);
    row.update(outcome_json(series));
    return row;
}

}  // namespace

Json differences_json(const std::vector<Difference>& differences) {
    Json rows = Json::array();
    for (const auto& [what, before, after, devices] : differences) {
        rows.push_back({{"what", what}, {"old", before}, {"new", after}, {"devices", devices}});
    }
    return rows;
}

Json findings_json(const SeriesChange& pair) {
    Json rows = Json::array();
    if (pair.status == SeriesStatus::new_failure) rows.push_back(failure_finding(*pair.after));
    if (pair.status == SeriesStatus::missing)
        rows.emplace_back(finding("missing", pair.record(), {}))["reason"] = pair.reason;
    for (const auto& cell : pair.cells) {
        if (cell.change == Change::same) continue;
        Json& row = rows.emplace_back(finding(name_of(cell.change), pair.record(), cell.sizes));
        row.update({{"effect", cell.effect},
                    {"low", cell.low},
                    {"high", cell.high},
                    {"detectable", cell.detectable},
                    {"clock", cell.clock},
                    {"cache", cell.cache},
                    {"old", side_json(cell.before)},
                    {"new", side_json(cell.after)},
                    {"code_changes", differences_json(find_code_changes(pair))}});
        if (cell.change == Change::inconclusive)
            row.update({{"reason", cell.obstacle}, {"may_be_slower", cell.may_be_slower}});
    }
    return rows;
}

Json comparison_json(const RunComparison& comparison) {
    Json object{{"verdict", comparison.verdict},       {"old", side_json(*comparison.before)},
                {"new", side_json(*comparison.after)}, {"caveats", comparison.caveats},
                {"shortfalls", comparison.shortfalls}, {"stack_changes", differences_json(comparison.stack)}};
    for (const char* list : {"findings", "known_failures", "fixed", "not_covered"})
        object[list] = Json::array();
    size_t cells = 0;
    double smallest = INFINITY;
    for (const auto& pair : comparison.series) {
        for (auto& row : findings_json(pair)) object["findings"].push_back(std::move(row));
        if (pair.status == SeriesStatus::known_failure)
            object["known_failures"].push_back(failure_finding(*pair.after));
        if (pair.status == SeriesStatus::fixed) object["fixed"].push_back(failure_finding(*pair.before));
        if (pair.status == SeriesStatus::added)
            object["not_covered"].push_back(finding("added", pair.record(), {}));
        if (pair.status == SeriesStatus::unmeasured)
            object["not_covered"].emplace_back(finding("unmeasured", pair.record(), {}))["reason"] =
                pair.reason;
        for (const auto& sizes : pair.unrepeated)
            object["not_covered"].push_back(finding("unrepeated", pair.before->record, sizes));
        cells += pair.cells.size();
        for (const auto& cell : pair.cells) smallest = std::min(smallest, cell.detectable);
    }
    object["cell_count"] = cells;
    object["smallest_detectable"] = smallest;
    return object;
}

}  // namespace perfcal
