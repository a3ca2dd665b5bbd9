#include "cli/tuning/workshop.h"

#include <algorithm>

#include "cli/calibration/runner.h"
#include "cli/output.h"
#include "serve/serving.h"

namespace perfcal {
namespace {

constexpr double least_slice_s = 4;  // less would hardly pay for the finals
constexpr int most_attempts = 4;

/// What other commands have found wrong with the variant's configurations, as if searches had.
std::vector<StoredSearch> open_faults(Database& database, const SeriesRecord& record, Cache cache) {
    std::vector<StoredSearch> found;
    const std::vector<SeriesResults> all = database.read_series({record.codelet.name});
    for (const auto& group : group_series(all)) {
        for (const auto* each : group) {
            if (!each->has_fault() || !is_same_variant(each->record, record) ||
                open_failure(group, *each) == nullptr)
                continue;
            const Failure& failure = each->failure.value();
            if (failure.phase == Phase::start || failure.phase == Phase::reference ||
                failure.phase == Phase::compile)
                continue;
            found.push_back({each->record,
                             cache,
                             each->host,
                             {{each->failed_at,
                               each->record.tuning.at(each->failed_at),
                               SearchStage::check,
                               {},
                               failure}}});
        }
    }
    return found;
}

bool is_default(const Series& series) {
    return series.record().tuning == Tuning::everywhere(default_configuration(*series.variant));
}

}  // namespace

bool is_tunable(const Series& series) {
    return series.variant != nullptr && !series.variant->function.is_library &&
           std::ranges::any_of(series.variant->tunables,
                               [](const Tunable& each) { return each.values.size() > 1; });
}

void Workshop::check(const std::deque<Series>& all) const {
    for (const auto& series : all) {
        if (is_tunable(series))
            Requirements(*series.codelet, *series.variant,
                         options_.searches_at_pins ? series.plan.pins : std::vector<Sizes>{});
    }
}

void Workshop::tune(const Workbench& bench, double seconds) {
    const double end = now_s() + seconds;
    std::multimap<std::tuple<bool, bool>, std::pair<Series*, std::vector<StoredSearch>>> queue;
    for (auto& series : session_.series) {
        if (!is_tunable(series)) continue;
        const SeriesRecord& record = series.record();
        auto earlier = session_.database.value().read_searches(record.codelet.name, record.variant);
        const auto faults = open_faults(session_.database.value(), record, session_.options.caches.front());
        const bool was_searched = std::ranges::any_of(
            earlier, [&](const StoredSearch& each) { return is_same_variant(each.record, record); });
        earlier.insert(earlier.end(), faults.begin(), faults.end());
        if (options_.starts_afresh) earlier.clear();
        queue.emplace(std::tuple(was_searched, record.device.resource == host_resource),
                      std::pair(&series, std::move(earlier)));
    }
    auto left = static_cast<double>(queue.size());
    for (auto& [priority, entry] : queue) {
        auto& [series, earlier] = entry;
        const double available = options_.is_unbounded() ? seconds * left : end - now_s();
        const double slice = available / std::clamp(std::floor(available / least_slice_s), 1.0, left--);
        if (!tuners_.empty() && slice < least_slice_s / 4) {
            untuned_.push_back(series->record());
            continue;
        }
        Tuner& tuner = tuners_.emplace_back(session_, options_, bench, *series, earlier);
        tuner.run(slice);
        if (auto tuning = tuner.tuning()) series->results.record.tuning = std::move(*tuning);
    }
}

Tuner* Workshop::tuner_of(const Series& series) {
    const auto found = std::ranges::find(tuners_, series_label(series.record()),
                                         [](const Tuner& each) { return series_label(each.record()); });
    return found != tuners_.end() ? &*found : nullptr;
}

void Workshop::drop_untuned() {
    std::erase_if(session_.series, [&](const Series& series) {
        const Tuner* tuner = tuner_of(series);
        return tuner == nullptr || (!tuner->tuning() && tuner->failure_of_served() == nullptr);
    });
}

void Workshop::model(const Workbench& bench, double seconds) {
    const double budget_end = session_.start + session_.options.budget_s;
    double end = now_s() + seconds;
    std::vector<Series*> waiting;
    for (auto& series : session_.series) {
        const Tuner* tuner = tuner_of(series);
        const EvaluationRecord* failed =
            tuner != nullptr && !tuner->tuning() ? tuner->failure_of_served() : nullptr;
        if (failed == nullptr) {
            waiting.push_back(&series);
            continue;
        }
        // Or an earlier model of it would go on being served.
        const CellRecord cell{failed->sizes, 0, 0, failed->failure.value(), 1, session_.seed};
        series.results.add(cell);
        bench.writer->add(series.record(), cell);
    }
    for (int attempt = 0; attempt < most_attempts && !waiting.empty(); ++attempt) {
        Runner(session_, bench, end).renew(waiting);
        for (Series* series : std::exchange(waiting, {})) {
            Tuner* tuner = tuner_of(*series);
            if (tuner == nullptr || !series->results.has_fault() || is_default(*series)) continue;
            tuner->disqualify(series->results, (budget_end - now_s()) / 2);
            end = std::max(end, std::min(budget_end, now_s() + seconds));
            auto tuning = tuner->tuning();
            if (!tuning || *tuning == series->record().tuning || attempt + 1 == most_attempts) continue;
            bench.writer->close(series->record());
            series->results = {.record = series->record(), .host = series->results.host};
            series->results.record.tuning = std::move(*tuning);
            waiting.push_back(series);
        }
    }
}

}  // namespace perfcal
