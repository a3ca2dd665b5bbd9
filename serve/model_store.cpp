#include "serve/model_store.h"

#include <atomic>
#include <future>

#include "core/activity.h"
#include "core/json.h"
#include "models/fitting/fit.h"
#include "serve/serving.h"

namespace perfcal {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Accuracy, median, p90, mean)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FamilyFit, family, formula, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Breakpoint, below, above, factor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CheckedRange, from, verification)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ModelReport, chosen, contenders, breakpoints, outliers, checks, doubts)

namespace {

/// For each pool, the place of the first that has the same times, as those of identical cards may.
std::vector<size_t> first_alike(const std::vector<Pool>& pools) {
    std::map<std::tuple<Clock, Cache, std::vector<int64_t>>, size_t> firsts;
    std::vector<size_t> places;
    for (const Pool& pool : pools) {
        std::vector<int64_t> sources;
        for (const auto* member : pool.series)
            sources.push_back(member->lead_id != 0 ? member->lead_id : member->id);
        places.push_back(firsts.try_emplace({pool.clock, pool.cache, sources}, places.size()).first->second);
    }
    return places;
}

std::vector<FittedModel> fit_where_needed(Database& database, const std::vector<std::string>& codelets,
                                          std::optional<int64_t> run_id, int threads) {
    const ActivityTimer timer(Activity::fitting);
    const std::vector<SeriesResults> all = database.read_series(codelets);
    std::vector<Pool> pools = all_pools(all);
    std::erase_if(pools, [&](const Pool& pool) {
        const auto is_of_run = [&](const SeriesResults* series) { return series->run_id == run_id; };
        return std::ranges::none_of(pool.series, is_of_run) && database.read_model(pool.key());
    });
    return fit_and_store(database, pools, threads);
}

}  // namespace

ModelReport load_report(Database& database, const Pool& pool) {
    try {
        if (const auto stored = database.read_model(pool.key())) return nlohmann::json::parse(stored->report);
    } catch (const nlohmann::json::exception&) {
        // A damaged model is as good as none: the samples give another.
    }
    return quick_fit(database, pool).report;
}

std::vector<FittedModel> fit_and_store(Database& database, const std::vector<Pool>& pools, int threads) {
    const std::vector<size_t> firsts = first_alike(pools);
    std::vector<FittedModel> fitted(pools.size());
    std::vector<std::string> tables(pools.size());
    std::atomic<size_t> next = 0;
    const auto fit_some = [&] {
        for (size_t i = next++; i < pools.size(); i = next++) {
            if (firsts[i] != i) continue;
            const Pool& pool = pools[i];
            const Points points = pool.points();
            const Model model =
                fit_model(pool.record().codelet, points, pool.is_imported() ? Effort::full : Effort::bounded,
                          declared_work(pool.record().codelet));
            tables[i] = model.table.to_bytes();
            fitted[i] = {{}, pool.clock, pool.cache, points.all.size(), model.report};
        }
    };
    std::vector<std::future<void>> helpers;
    while (std::ssize(helpers) + 1 < std::min<ptrdiff_t>(threads, std::ssize(pools))) {
        helpers.push_back(std::async(std::launch::async, fit_some));
    }
    fit_some();
    for (auto& helper : helpers) helper.get();

    std::vector<StoredModel> stored;
    for (size_t i = 0; i < pools.size(); ++i) {
        fitted[i] = fitted[firsts[i]];
        fitted[i].record = pools[i].record();
        stored.push_back({pools[i].key(), json_text(nlohmann::json(fitted[i].report)), tables[firsts[i]]});
        for (const auto* older : std::span(pools[i].series).subspan(1))
            stored.back().older_series.push_back(older->id);
    }
    if (!stored.empty()) database.write_models(stored);
    return fitted;
}

std::vector<FittedModel> fit_run(Database& database, int64_t run_id, int threads) {
    const std::vector<std::string> codelets = database.read_codelets_of(run_id);
    return codelets.empty() ? std::vector<FittedModel>{}
                            : fit_where_needed(database, codelets, run_id, threads);
}

std::vector<FittedModel> fit_missing(Database& database, int threads) {
    return fit_where_needed(database, {}, std::nullopt, threads);
}

Model quick_fit(Database& database, const Pool& pool) {
    const CodeletInfo& codelet = pool.record().codelet;
    const SeriesResults& newest = *pool.series.front();
    if (!newest.is_outline) return fit_model(codelet, pool.points(), Effort::quick);
    const std::vector<SeriesResults> all = database.read_series({codelet.name});
    for (const auto& whole : all_pools(all)) {
        if (whole.clock == pool.clock && whole.cache == pool.cache &&
            std::ranges::count(whole.series, newest.id, &SeriesResults::id) != 0)
            return fit_model(codelet, whole.points(), Effort::quick);
    }
    throw Error("the times of {} changed while they were read; try again", codelet.name);
}

LoadedTable load_table(Database& database, const Pool& pool) {
    const ModelKey key = pool.key();
    if (const auto stored = database.read_model(key)) {
        auto table = TimeTable::from_bytes(stored->table);
        if (table && table->range.dimensions == pool.record().codelet.sizes.size())
            return {std::move(*table), stored->key.inputs};
    }
    return {quick_fit(database, pool).table, std::to_string(key.last_cell_id), true};
}

}  // namespace perfcal
