#include "cli/calibration/precedent.h"

#include <algorithm>

#include "serve/model_loading.h"
#include "serve/query/validations.h"
#include "serve/serving.h"

namespace perfcal {
namespace {

// The largest sizes take most of a calibration, so many spot checks keep well below them.
constexpr size_t few_series = 8;
constexpr double reach_among_many = 1.0 / 16;

constexpr size_t fewest_sizes = 6;

/// Why the pool does not stand for the series; empty if it does.
std::string mismatch(const ServedPool* pool, const Series& series) {
    if (pool == nullptr || pool->is_imported() || pool->series.front()->host != series.results.host)
        return never_measured;
    const SeriesRecord& stored = pool->record();
    const SeriesRecord& record = series.record();
    if (stored.loaded != record.loaded) return never_measured;
    if (stored.device.hardware != record.device.hardware) return "the hardware has changed";
    if (stored.device != record.device) return "the software stack has changed";
    if (!is_same_variant(stored, record)) return "the source has changed";
    if (stored.tuning != record.tuning) return "the parameters have changed";
    if (!stored.build) return "it was measured by an earlier release, which checked less";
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
    if (std::isinf(target_error) || model.is_provisional) return "its run did not complete";
    if (options.target_error < target_error) return "--target-error is tighter";
    for (const auto& pin : series.plan.pins) {
        if (std::ranges::count(points.all, pin, &Point::sizes) == 0) return "--at names a new size";
    }
    const bool lacks_energy =
        options.measures_energy && series.codelet != nullptr && model.table.power.knots.empty();
    if (lacks_energy) return "it has no energy model";
    const bool stops_short = pool.record().codelet.goes_beyond(points.all.back().sizes);
    return stops_short && points.all.size() < fewest_sizes ? barely_measured : "";
}

bool is_in_range(const CodeletInfo& codelet, const Sizes& sizes) {
    return std::ranges::equal(codelet.sizes, sizes, [](const SizeRange& range, int64_t size) {
        return size >= range.from && size <= range.to && size % range.multiple_of == 0;
    });
}

/// Only a pass at that very size closes a failure, and an edit or an upgrade need not have mended it.
void pin_open_failures(const std::vector<SeriesResults>& stored, Series& series) {
    const SeriesRecord& record = series.record();
    std::set<Sizes> sizes;
    for (const auto& each : stored) {
        if (each.host != series.results.host || each.record.device.id != record.device.id ||
            each.record.variant != record.variant)
            continue;
        if (!each.failure)
            std::erase_if(sizes, [&](const Sizes& failed_at) { return each.has_passed_at(failed_at); });
        if (each.has_fault() && each.failure->phase > Phase::compile &&
            is_in_range(record.codelet, each.failed_at))
            sizes.insert(each.failed_at);
    }
    for (const auto& group : group_series(stored)) {
        for (const auto* failed : open_failures(group, series.results)) {
            if (failed->failure.value().phase > Phase::compile) sizes.insert(failed->failed_at);
        }
    }
    for (const auto& pin : series.plan.pins) sizes.erase(pin);
    series.plan.pins.insert(series.plan.pins.end(), sizes.begin(), sizes.end());
}

/// What is stored of one codelet.
struct Stored {
    std::vector<SeriesResults> series;
    std::map<Cache, std::vector<ServedPool>> served;
};

void find_precedent(Database& database, const Stored& stored, Series& series, const CalibrateOptions& options,
                    double reach) {
    Precedent precedent;
    for (const Cache cache : options.caches) {
        const auto& pools = stored.served.at(cache);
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
        if (const auto validation = stored_validation(*pool, model.table, stored.series);
            validation && validation->refutes()) {
            series.why_measured = "a validation has found other times";
            return;
        }
        if (series.why_measured.empty())
            series.why_measured = shortfall(*pool, points, model, series, options);
        // New times would not be pooled with those of a shard, so they must stand alone.
        if (!series.why_measured.empty() && pool->series.front()->origin != database.home()) return;

        const bool is_steady = series.device->identity.resource != host_resource && series.codelet != nullptr;
        const Sizes sizes =
            precedent.spots.empty()
                ? choose_spot(points, model.table, series.codelet != nullptr && series.codelet->check, reach)
                : precedent.spots.front().sizes;
        precedent.spots.push_back(spot_at(sizes, points, model.table, is_steady));
        if (precedent.spots.size() > 1) continue;
        precedent.record = pool->record();
        for (const auto* member : pool->series_in_force()) {
            for (const auto* time : pool->times_of(*member)) precedent.times.push_back(*time);
        }
    }
    series.precedent = std::move(precedent);
}

}  // namespace

void find_precedents(Database& database, const std::vector<Series*>& all, const CalibrateOptions& options) {
    std::map<std::string, std::vector<Series*>> of_codelet;
    for (auto* series : all) {
        series->precedent.reset();
        series->why_measured = options.force ? forced : series->implied_up_to ? "placing needs it" : "";
        of_codelet[series->record().codelet.name].push_back(series);
    }
    const double reach = all.size() <= few_series ? 1 : reach_among_many;
    const Staleness staleness;
    for (const auto& [name, own] : of_codelet) {
        Stored stored{database.read_series({name})};
        for (const Cache cache : options.caches)
            stored.served[cache] =
                served_pools(stored.series, {Clock::host, cache, options.loaded}, staleness);
        for (auto* series : own) {
            if (series->why_measured.empty()) find_precedent(database, stored, *series, options, reach);
            if (!series->precedent) pin_open_failures(stored.series, *series);
        }
    }
    std::vector<Spot*> on_host;
    for (auto* series : all) {
        if (!series->precedent || series->device->identity.resource != host_resource) continue;
        for (Spot& spot : series->precedent->spots) on_host.push_back(&spot);
    }
    share_scatter(on_host);
}

}  // namespace perfcal
