#include "engine/search/tuning_history.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/statistics.h"

namespace perfcal::tune {
namespace {

constexpr size_t most_seeds = 6;
constexpr size_t seeds_from_each = 2;

// An older stack is a better guide than the next size, and another device a worse one than most sizes.
constexpr double other_stack = 0.5;
constexpr double other_device = 4;

std::vector<Configuration> from_fastest(const std::map<Configuration, std::vector<double>>& times) {
    std::multimap<double, Configuration> sorted;
    for (const auto& [configuration, own] : times) sorted.emplace(typical_time(own), configuration);
    std::vector<Configuration> all;
    for (auto& [time, configuration] : sorted) all.push_back(std::move(configuration));
    return all;
}

/// Without its numbers, which differ between configurations that fail for one reason.
std::string kind_of(const Failure& failure) {
    std::string text = std::string(name_of(failure.outcome)) + failure.cause;
    std::erase_if(
        text, [](char c) { return std::string_view("0123456789.+-ex").find(c) != std::string_view::npos; });
    return text;
}

}  // namespace

EvaluationRecord as_evaluation(const SeriesResults& failed) {
    return {
        failed.failed_at, failed.record.tuning.at(failed.failed_at), SearchStage::check, {}, failed.failure};
}

TuningHistory::TuningHistory(const StoredSearch& current, const std::vector<StoredSearch>& earlier,
                             const std::function<bool(const SeriesRecord&)>& is_stale) {
    for (const auto& [record, cache, host, evaluations] : earlier) {
        if (is_same_variant(record, current.record) && record.loaded == current.record.loaded &&
            cache == current.cache && host == current.host && !(is_stale && is_stale(record))) {
            recall(evaluations);
            continue;
        }
        const DeviceIdentity& device = current.record.device;
        const bool is_alike = record.device.backend == device.backend && record.device.name == device.name;
        Times& times =
            others_.emplace(others_.begin(), is_alike ? other_stack : other_device, Times{})->second;
        for (const auto& evaluation : evaluations) {
            if (evaluation.time_us)
                times[evaluation.sizes][evaluation.configuration].push_back(*evaluation.time_us);
        }
    }
}

void TuningHistory::recall(const std::vector<EvaluationRecord>& evaluations) {
    for (const auto& evaluation : evaluations) {
        if (!evaluation.failure || evaluation.failure->outcome != Outcome::compile_error) add(evaluation);
    }
}

void TuningHistory::add(const EvaluationRecord& evaluation) {
    if (evaluation.failure) failures_[evaluation.configuration].push_back(evaluation);
    // The pilot run does not count, so that a search's trace has every configuration that it knows the time
    // of.
    if (evaluation.time_us && evaluation.stage != SearchStage::pilot)
        own_[evaluation.sizes][evaluation.configuration].push_back(*evaluation.time_us);
    if (evaluation.stage == SearchStage::search) ++search_counts_[evaluation.sizes];
    has_finals_ |= evaluation.stage == SearchStage::finals;
}

const EvaluationRecord* TuningHistory::failure_of(const Configuration& configuration,
                                                  const Sizes& sizes) const {
    if (!failures_.contains(configuration)) return nullptr;
    for (const auto& evaluation : failures_.at(configuration)) {
        const Failure& failure = evaluation.failure.value();
        const bool is_of_size = failure.phase != Phase::compile && (failure.outcome == Outcome::timeout ||
                                                                    failure.outcome == Outcome::launch_error);
        if (!is_of_size || volume(sizes) >= volume(evaluation.sizes)) return &evaluation;
    }
    return nullptr;
}

std::map<Configuration, std::optional<double>> TuningHistory::known_at(const Sizes& sizes) const {
    std::map<Configuration, std::optional<double>> known;
    if (own_.contains(sizes)) {
        for (const auto& [configuration, times] : own_.at(sizes)) known[configuration] = typical_time(times);
    }
    for (const auto& [configuration, evaluations] : failures_) {
        if (failure_of(configuration, sizes) != nullptr) known[configuration] = std::nullopt;
    }
    return known;
}

std::vector<Configuration> TuningHistory::fastest_at(const Sizes& sizes, size_t count) const {
    if (!own_.contains(sizes)) return {};
    std::vector<Configuration> all = from_fastest(own_.at(sizes));
    std::erase_if(all, [&](const Configuration& each) { return failure_of(each, sizes) != nullptr; });
    all.resize(std::min(all.size(), count));
    return all;
}

std::vector<Configuration> TuningHistory::promising_at(const Sizes& sizes) const {
    const auto known = known_at(sizes);
    std::multimap<double, Configuration> ranked;
    for (const auto& [at, times] : own_) {
        // The second at a size counts as much as the first at eight times the distance.
        const double distance = std::cbrt(1 + std::abs(std::log(volume(at) / volume(sizes))));
        double rank = 0;
        for (const auto& each : fastest_at(at, times.size())) ranked.emplace(++rank * distance, each);
    }
    std::vector<Configuration> all;
    std::set<Configuration> seen;
    for (const auto& [order, each] : ranked) {
        if (!known.contains(each) && seen.insert(each).second) all.push_back(each);
    }
    return all;
}

std::vector<Configuration> TuningHistory::seeds_for(const Sizes& sizes) const {
    std::multimap<double, const Times::mapped_type*> nearest;
    const auto add_source = [&](double distance, const Times& source) {
        for (const auto& [at, times] : source) {
            if (times.size() > 1)
                nearest.emplace(distance + std::abs(std::log(volume(at) / volume(sizes))), &times);
        }
    };
    add_source(0, own_);
    for (const auto& [distance, source] : others_) add_source(distance, source);

    std::vector<Configuration> seeds;
    for (const auto& [distance, times] : nearest) {
        const std::vector<Configuration> ranked = from_fastest(*times);
        for (size_t i = 0; i < seeds_from_each && seeds.size() < most_seeds; ++i) {
            if (std::ranges::count(seeds, ranked[i]) == 0) seeds.push_back(ranked[i]);
        }
    }
    return seeds;
}

std::vector<EvaluationRecord> TuningHistory::first_failures() const {
    std::vector<EvaluationRecord> all;
    for (const auto& [configuration, evaluations] : failures_) all.push_back(evaluations.front());
    return all;
}

std::pair<const EvaluationRecord*, size_t> TuningHistory::commonest_failure() const {
    std::map<std::string, std::pair<const EvaluationRecord*, size_t>> kinds;
    std::pair<const EvaluationRecord*, size_t> commonest{};
    for (const auto& [configuration, evaluations] : failures_) {
        auto& kind = kinds.try_emplace(kind_of(evaluations.front().failure.value()), &evaluations.front(), 0)
                         .first->second;
        if (++kind.second > commonest.second) commonest = kind;
    }
    return commonest;
}

}  // namespace perfcal::tune
