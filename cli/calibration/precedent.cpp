#include "cli/calibration/precedent.h"

#include <algorithm>

#include "sched/model_loading.h"
#include "sched/serving.h"

namespace perfcal {
namespace {

/// Why the pool does not stand for the series; empty if it does.
std::string mismatch(const ServedPool* pool, const Series& series) {
    if (pool == nullptr || pool->is_imported() || pool->series.front()->host != series.results.host)
        return "it has no model";
    const SeriesRecord& stored = pool->record();
    const SeriesRecord& record = series.record();
    if (stored.loaded != record.loaded) return "it has no model";
    if (stored.device.hardware != record.device.hardware) return "the hardware has changed";
    if (stored.device != record.device) return "the software stack has changed";
    if (!is_same_variant(stored, record)) return "the source has changed";
    if (stored.tuning != record.tuning) return "the parameters have changed";
    if (pool->open_failure) return "it has failed since";
    return pool->stale_reason;
}

/// What the command asks for beyond what the pool has; empty if nothing.
std::string shortfall(const Pool& pool, const Points& points, const LoadedTable& model, const Series& series,
                      const CalibrateOptions& options) {
    double target_error = INFINITY;
    for (const auto* member : pool.series_in_force()) {
        if (member->is_run_complete && member->record.role != SeriesRole::link &&
            member->record.tuning == pool.record().tuning)
            target_error = std::min(target_error, member->target_error);
    }
    if (std::isinf(target_error) || model.is_makeshift) return "its run did not complete";
    if (options.target_error < target_error) return "--target-error is tighter";
    for (const auto& pin : series.plan.pins) {
        if (std::ranges::count(points.all, pin, &Point::sizes) == 0) return "--at names a new size";
    }
    const bool lacks_energy =
        options.measures_energy && series.codelet != nullptr && model.table.power.knots.empty();
    return lacks_energy ? "it has no energy model" : "";
}

void find_precedent(Database& database, const std::map<Cache, std::vector<ServedPool>>& served,
                    Series& series, const CalibrateOptions& options) {
    std::optional<Precedent> precedent;
    for (const Cache cache : options.caches) {
        const auto& pools = served.at(cache);
        const auto pool = std::ranges::find_if(pools, [&](const Pool& each) {
            return each.record().device.id == series.record().device.id &&
                   each.record().variant == series.record().variant;
        });
        if (auto reason = mismatch(pool != pools.end() ? &*pool : nullptr, series); !reason.empty()) {
            series.why_measured = std::move(reason);
            return;
        }
        const Points points = pool->points();
        const LoadedTable model = load_table(database, *pool);
        if (series.why_measured.empty())
            series.why_measured = shortfall(*pool, points, model, series, options);
        if (precedent) continue;
        const bool is_steady = series.device->identity.resource != host_resource && series.codelet != nullptr;
        precedent = {.spot = choose_spot(points, model.table,
                                         series.codelet != nullptr && series.codelet->check, is_steady),
                     .libraries = pool->record().libraries};
        for (const auto* member : pool->series_in_force()) {
            for (const auto* time : pool->times_of(*member)) precedent->times.push_back(*time);
        }
    }
    series.precedent = std::move(precedent);
}

}  // namespace

void find_precedents(Database& database, const std::vector<Series*>& all, const CalibrateOptions& options) {
    std::map<std::string, std::vector<Series*>> of_codelet;
    for (auto* series : all) {
        series->precedent.reset();
        series->why_measured = options.force ? "--force" : series->implied_up_to ? "placing needs it" : "";
        if (series->why_measured.empty()) of_codelet[series->record().codelet.name].push_back(series);
    }
    const Staleness staleness;
    for (const auto& [name, own] : of_codelet) {
        const std::vector<SeriesResults> stored = database.read_series({name});
        std::map<Cache, std::vector<ServedPool>> served;
        for (const Cache cache : options.caches)
            served[cache] = served_pools(stored, {Clock::host, cache, options.loaded}, staleness);
        for (auto* series : own) find_precedent(database, served, *series, options);
    }
    std::vector<Spot*> on_host;
    for (auto* series : all) {
        if (series->precedent && series->device->identity.resource == host_resource)
            on_host.push_back(&series->precedent->spot);
    }
    share_scatter(on_host);
}

}  // namespace perfcal
