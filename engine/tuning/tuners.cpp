#include "engine/tuning/tuners.h"

#include <algorithm>

#include "engine/calibration/calibrator.h"
#include "engine/smaller_configuration.h"
#include "serve/serving.h"

namespace perfcal::engine {
namespace {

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
            const Phase phase = each->failure.value().phase;
            if (phase == Phase::start || phase == Phase::reference || phase == Phase::compile) continue;
            found.push_back({each->record, cache, each->host, {tune::as_evaluation(*each)}});
        }
    }
    return found;
}

bool is_default(const Series& series) {
    return series.record().tuning == Tuning::everywhere(default_configuration(*series.variant));
}

}  // namespace

bool is_tunable(const Series& series) {
    return series.variant != nullptr &&
           std::ranges::any_of(series.variant->tunables,
                               [](const Tunable& each) { return each.values.size() > 1; });
}

void Tuners::check_requirements() const {
    for (const auto& series : run_.result.series) {
        if (is_tunable(series))
            Requirements(*series.codelet, *series.variant,
                         request_.searches_at_pins ? series.plan.pins : std::vector<Sizes>{});
    }
}

void Tuners::tune(const Budget& budget) {
    const double seconds = budget.left_s();
    std::multimap<std::tuple<bool, bool>, std::pair<Series*, std::vector<StoredSearch>>> queue;
    for (auto& series : run_.result.series) {
        if (!is_tunable(series)) continue;
        const SeriesRecord& record = series.record();
        auto earlier = run_.database.value().read_searches(record.codelet.name, record.variant);
        const auto faults = open_faults(run_.database.value(), record, run_.request.caches.front());
        const bool was_searched = std::ranges::any_of(
            earlier, [&](const StoredSearch& each) { return is_same_variant(each.record, record); });
        earlier.insert(earlier.end(), faults.begin(), faults.end());
        if (request_.starts_afresh) earlier.clear();
        queue.emplace(std::tuple(was_searched, runs_on_host(record.device)),
                      std::pair(&series, std::move(earlier)));
    }
    size_t left = queue.size();
    for (auto& [priority, entry] : queue) {
        auto& [series, earlier] = entry;
        const Slice slice = tuning_slice(
            request_.is_unbounded() ? seconds * static_cast<double>(left) : budget.left_s(), left);
        --left;
        if (!tuners_.empty() && !slice.is_worthwhile) {
            untuned_.push_back(series->record());
            continue;
        }
        Tuner& tuner = tuners_.emplace_back(run_, request_, *series, earlier);
        tuner.tune(slice.seconds);
        series->warm_worker = tuner.warm_worker();
        if (auto tuning = tuner.tuning()) {
            series->results.record.tuning = std::move(*tuning);
            series->results.record.details.erase(default_is_too_large);
            series->may_shrink = false;
        }
    }
}

Tuner* Tuners::tuner_of(const Series& series) {
    const auto found = std::ranges::find(tuners_, series_label(series.record()),
                                         [](const Tuner& each) { return series_label(each.record()); });
    return found != tuners_.end() ? &*found : nullptr;
}

void Tuners::drop_untuned() {
    std::erase_if(run_.result.series, [&](const Series& series) {
        const Tuner* tuner = tuner_of(series);
        return tuner == nullptr || (!tuner->tuning() && tuner->failure_of_served() == nullptr);
    });
}

void Tuners::model(Budget budget) {
    const double seconds = budget.left_s();
    std::vector<Series*> waiting;
    for (auto& series : run_.result.series) {
        const Tuner* tuner = tuner_of(series);
        const EvaluationRecord* failed =
            tuner != nullptr && !tuner->tuning() ? tuner->failure_of_served() : nullptr;
        if (failed == nullptr) {
            waiting.push_back(&series);
            continue;
        }
        // Or an earlier model of it would go on being served.
        run_.store(series, {failed->sizes, 0, 0, failed->failure.value(), 1, run_.result.seed});
    }
    for (int attempt = 0; attempt < most_attempts && !waiting.empty(); ++attempt) {
        Calibrator(run_, waiting, budget).measure_what_is_needed();
        for (Series* series : std::exchange(waiting, {})) {
            Tuner* tuner = tuner_of(*series);
            if (tuner == nullptr || !series->results.has_fault() || is_default(*series)) continue;
            tuner->disqualify(series->results, run_.budget.left_s() / 2);
            budget = budget.at_least(std::min(run_.budget.left_s(), seconds));
            auto tuning = tuner->tuning();
            if (!tuning || *tuning == series->record().tuning || attempt + 1 == most_attempts) continue;
            run_.writer->close(series->record());
            series->results = {.record = series->record(), .host = series->results.host};
            series->results.record.tuning = std::move(*tuning);
            waiting.push_back(series);
        }
    }
}

Tunings Tuners::results() const {
    Tunings all{.untuned = untuned_};
    for (const auto& tuner : tuners_) all.results.push_back(tuner.result());
    return all;
}

ExitStatus Tunings::status() const {
    bool is_incomplete = !untuned.empty();
    for (const auto& each : results) {
        if (each.cause && is_fault(each.cause->failure.value().outcome)) return ExitStatus::finding;
        is_incomplete |= each.winners.empty() || each.stopped_by;
    }
    return is_incomplete ? ExitStatus::incomplete : ExitStatus::ok;
}

}  // namespace perfcal::engine
