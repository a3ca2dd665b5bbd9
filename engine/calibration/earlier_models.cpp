#include <algorithm>

#include "engine/calibration/calibrator.h"
#include "engine/sizes/single_sizes.h"
#include "engine/smaller_configuration.h"
#include "serve/model_store.h"
#include "serve/query/coverage.h"
#include "serve/serving.h"

namespace perfcal::engine {
namespace {

// The largest sizes take most of a calibration, so many spot checks keep well below them.
constexpr size_t few_series = 8;
constexpr double reach_among_many = 1.0 / 16;

constexpr size_t fewest_for_a_model = 6;

// A series' part of the budget must have grown this much before more of the same is expected to help.
constexpr double longer_budget = 1.5;

/// Why the pool does not stand for the series, if it does not.
Reason mismatch(const ServedPool* pool, const Series& series) {
    if (pool == nullptr || pool->is_imported() || pool->series.front()->host != series.results.host ||
        pool->record().loaded != series.record().loaded)
        return {"it has no model", Reason::Kind::no_model};
    const SeriesRecord& stored = pool->record();
    const SeriesRecord& record = series.record();
    if (stored.device.hardware != record.device.hardware) return {"the hardware has changed"};
    if (stored.device != record.device) return {"the software stack has changed"};
    if (!is_same_variant(stored, record)) return {"the source has changed"};
    if (stored.tuning != record.tuning) return {"the configuration has changed"};
    if (!stored.build) return {"it was measured by an earlier release, which checked less"};
    if (pool->open_failure) return {"it has failed since"};
    return {pool->stale_reason};
}

/// What the command asks for beyond what the pool has, if anything.
Reason shortfall(const Pool& pool, const Points& points, const LoadedTable& model, const Series& series,
                 const Request& request) {
    double target_error = INFINITY;
    for (const auto* member : pool.series_in_force()) {
        if (member->is_run_complete && member->record.role != SeriesRole::link &&
            member->record.tuning == pool.record().tuning)
            target_error = std::min(target_error, member->target_error);
    }
    if (std::isinf(target_error) || model.is_provisional) return {"its run did not complete"};
    if (request.target_error < target_error) return {"--target-error is tighter"};
    for (const auto& pin : series.plan.pins) {
        if (std::ranges::count(points.all, pin, &Point::sizes) == 0) return {"--at names a new size"};
    }
    const bool lacks_energy =
        request.measures_energy && series.codelet != nullptr && model.table.power.knots.empty();
    if (lacks_energy) return {"it has no energy model"};
    const bool stops_short = pool.record().codelet.goes_beyond(points.all.back().sizes);
    if (!stops_short || points.all.size() >= fewest_for_a_model) return {};
    return {"its model has too few sizes", Reason::Kind::too_few_sizes};
}

/// Those behind the pool's model, on that clock or else on the host's.
std::vector<StoredTime> times_in_force(const Pool& pool, Clock clock) {
    const Pool on_clock{pool.series, clock, pool.cache};
    std::vector<StoredTime> times;
    for (const auto* member : pool.series_in_force()) {
        for (const auto* time : on_clock.times_of(*member)) times.push_back(*time);
    }
    return times.empty() && clock == Clock::device ? times_in_force(pool, Clock::host) : times;
}

double count_of_sizes(const std::vector<SizeRange>& ranges) {
    double count = 1;
    for (const auto& range : ranges)
        count *= !range.values.empty() ? static_cast<double>(range.values.size())
                                       : std::floor(static_cast<double>(range.to - range.from) /
                                                    static_cast<double>(range.multiple_of)) +
                                             1;
    return count;
}

/// What a longer budget than the pool has ever had could mend, if this is one.
Reason room_to_improve(Database& database, const Pool& pool, double series_s, double target_error) {
    for (const auto* member : pool.series_in_force()) {
        if (series_s < longer_budget * database.read_seconds_per_series(member->run_id)) return {};
    }
    const CodeletInfo& codelet = pool.record().codelet;
    const std::vector<StoredTime> times = times_in_force(pool, Clock::device);
    const Sizes& top =
        std::ranges::max_element(times, {}, [](const StoredTime& each) { return volume(each.sizes); })->sizes;
    const bool was_refused = std::ranges::any_of(pool.series.front()->skipped, [&](const auto& each) {
        return each.second.reason != budget_ended && volume(each.first) > volume(top) &&
               volume(each.first) <= 8 * volume(top);
    });
    if (codelet.goes_beyond(top) && !was_refused)
        return {"the budget is longer, and its range stopped short"};
    const ErrorEstimate estimate(times, Strata(codelet.sizes));
    if (estimate.is_enough(target_error) ||
        static_cast<double>(estimate.sizes) >= count_of_sizes(codelet.sizes) / 2)
        return {};
    return {"the budget is longer, and it missed its target error"};
}

bool is_in_range(const CodeletInfo& codelet, const Sizes& sizes) {
    return std::ranges::equal(codelet.sizes, sizes, [](const SizeRange& range, int64_t size) {
        return size >= range.from && size <= range.to && range.allows(size);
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

void find_earlier_model(Database& database, const Stored& stored, Series& series, const Request& request,
                        size_t series_count) {
    const double reach = series_count <= few_series ? 1 : reach_among_many;
    EarlierModel earlier_model;
    for (const Cache cache : request.caches) {
        const auto& pools = stored.served.at(cache);
        const auto pool = std::ranges::find_if(pools, [&](const Pool& each) {
            return each.record().device.id == series.record().device.id &&
                   each.record().variant == series.record().variant;
        });
        if (pool != pools.end()) shrink_as_before(series, pool->record());
        if (auto reason = mismatch(pool != pools.end() ? &*pool : nullptr, series); reason.is_given()) {
            series.reason = std::move(reason);
            return;
        }
        const Points points = pool->points();
        const LoadedTable model = load_table(database, *pool);
        if (const auto validation = stored_validation(*pool, model.table, stored.series);
            validation && validation->refutes()) {
            series.reason = {"a validation has found other times"};
            return;
        }
        if (!series.reason.is_given()) series.reason = shortfall(*pool, points, model, series, request);
        if (!series.reason.is_given())
            series.reason = room_to_improve(
                database, *pool, request.budget_s / static_cast<double>(series_count), request.target_error);
        // New times would not be pooled with those of a shard, so they must stand alone.
        if (series.reason.is_given() && pool->series.front()->origin != database.home()) return;

        const bool is_steady = !runs_on_host(series.device->identity) && series.codelet != nullptr;
        const Sizes sizes = earlier_model.spots.empty()
                                ? choose_spot(points, model.table, series.plan.has_cheap_check, reach)
                                : earlier_model.spots.front().sizes;
        earlier_model.spots.push_back(spot_check_at(sizes, points, model.table, is_steady));
        if (earlier_model.spots.size() > 1) continue;
        earlier_model.record = pool->record();
        earlier_model.times = times_in_force(*pool, Clock::host);
    }
    series.earlier_model = std::move(earlier_model);
}

}  // namespace

void find_earlier_models(Database& database, const std::vector<Series*>& all, const Request& request) {
    std::map<std::string, std::vector<Series*>> of_codelet;
    for (auto* series : all) {
        series->earlier_model.reset();
        series->reason = request.force ? Reason{"--force", Reason::Kind::forced}
                                       : Reason{series->implied_up_to ? "placing needs it" : ""};
        of_codelet[series->record().codelet.name].push_back(series);
    }
    const Staleness staleness;
    for (const auto& [name, own] : of_codelet) {
        Stored stored{database.read_series({name})};
        for (const Cache cache : request.caches)
            stored.served[cache] =
                served_pools(stored.series, {Clock::host, cache, request.loaded}, staleness);
        for (auto* series : own) {
            if (!series->reason.is_given())
                find_earlier_model(database, stored, *series, request, all.size());
            if (!series->earlier_model) pin_open_failures(stored.series, *series);
        }
    }
    std::vector<SpotCheck*> on_host;
    for (auto* series : all) {
        if (!series->earlier_model || !runs_on_host(series->device->identity)) continue;
        for (SpotCheck& spot : series->earlier_model->spots) on_host.push_back(&spot);
    }
    share_scatter(on_host);
}

}  // namespace perfcal::engine
