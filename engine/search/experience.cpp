#include "engine/search/experience.h"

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

Experience::Experience(const StoredSearch& current, const std::vector<StoredSearch>& earlier,
                       const std::function<bool(const SeriesRecord&)>& is_stale) {
    for (const auto& [record, cache, host, trials] : earlier) {
        if (is_same_variant(record, current.record) && record.loaded == current.record.loaded &&
            cache == current.cache && host == current.host && !(is_stale && is_stale(record))) {
            recall(trials);
            continue;
        }
        const DeviceIdentity& device = current.record.device;
        const bool is_alike = record.device.backend == device.backend && record.device.name == device.name;
        Times& times =
            others_.emplace(others_.begin(), is_alike ? other_stack : other_device, Times{})->second;
        for (const auto& trial : trials) {
            if (trial.time_us) times[trial.sizes][trial.configuration].push_back(*trial.time_us);
        }
    }
}

void Experience::recall(const std::vector<TrialRecord>& trials) {
    for (const auto& trial : trials) {
        if (!trial.failure || trial.failure->outcome != Outcome::compile_error) add(trial);
    }
}

void Experience::add(const TrialRecord& trial) {
    if (trial.failure) failures_[trial.configuration].push_back(trial);
    // Scouting does not count, so that a search's trace has every configuration that it knows the time of.
    if (trial.time_us && trial.stage != TrialStage::scouting)
        own_[trial.sizes][trial.configuration].push_back(*trial.time_us);
    if (trial.stage == TrialStage::search) ++evaluations_[trial.sizes];
    has_finals_ |= trial.stage == TrialStage::finals;
}

const TrialRecord* Experience::failure_of(const Configuration& configuration, const Sizes& sizes) const {
    if (!failures_.contains(configuration)) return nullptr;
    for (const auto& trial : failures_.at(configuration)) {
        const Failure& failure = trial.failure.value();
        const bool is_of_size = failure.phase != Phase::compile && (failure.outcome == Outcome::timeout ||
                                                                    failure.outcome == Outcome::launch_error);
        if (!is_of_size || volume(sizes) >= volume(trial.sizes)) return &trial;
    }
    return nullptr;
}

std::map<Configuration, std::optional<double>> Experience::known_at(const Sizes& sizes) const {
    std::map<Configuration, std::optional<double>> known;
    if (own_.contains(sizes)) {
        for (const auto& [configuration, times] : own_.at(sizes)) known[configuration] = typical_time(times);
    }
    for (const auto& [configuration, trials] : failures_) {
        if (failure_of(configuration, sizes) != nullptr) known[configuration] = std::nullopt;
    }
    return known;
}

std::vector<Configuration> Experience::fastest_at(const Sizes& sizes, size_t count) const {
    if (!own_.contains(sizes)) return {};
    std::vector<Configuration> all = from_fastest(own_.at(sizes));
    std::erase_if(all, [&](const Configuration& each) { return failure_of(each, sizes) != nullptr; });
    all.resize(std::min(all.size(), count));
    return all;
}

std::vector<Configuration> Experience::promising_at(const Sizes& sizes) const {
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

std::vector<Configuration> Experience::seeds_for(const Sizes& sizes) const {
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

std::pair<const TrialRecord*, size_t> Experience::commonest_failure() const {
    std::map<std::string, std::pair<const TrialRecord*, size_t>> kinds;
    std::pair<const TrialRecord*, size_t> commonest{};
    for (const auto& [configuration, trials] : failures_) {
        auto& kind =
            kinds.try_emplace(kind_of(trials.front().failure.value()), &trials.front(), 0).first->second;
        if (++kind.second > commonest.second) commonest = kind;
    }
    return commonest;
}

}  // namespace perfcal::tune
