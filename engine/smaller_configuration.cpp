#include "engine/smaller_configuration.h"

#include "core/error.h"
#include "engine/search/space.h"

namespace perfcal::engine {
namespace {

constexpr int drawn_configurations = 4000;  // of a space that is too large to be listed

/// Nothing if it cannot be called at these sizes.
std::optional<int64_t> threads_with(const Series& series, const Configuration& configuration,
                                    const Sizes& sizes) try {
    int64_t most = 0;
    for (const auto& launch : resolve_call(*series.codelet, *series.variant, configuration, sizes).launches) {
        if (!launch.groups.empty()) most = std::max(most, static_cast<int64_t>(launch.threads_in_a_group()));
    }
    return most;
} catch (const Error&) {
    return std::nullopt;
}

/// In doublings; 0 for a switch or a name.
double magnitude_of(const std::string& value) {
    const double number = numeric_value(value);
    return number > 1 ? std::log2(number) : 0;
}

double magnitude_of(const Configuration& configuration) {
    double total = 0;
    for (const auto& [name, value] : configuration) total += magnitude_of(value);
    return total;
}

/// The nearest to the default come first.
std::multimap<double, Configuration> configurations_by_distance(const Variant& variant) try {
    const tune::Space space = tune::space_of(variant, {});
    std::vector<tune::Candidate> candidates = space.members();
    tune::Random random(0);
    for (int i = 0; space.members().empty() && i < drawn_configurations; ++i)
        candidates.push_back(space.draw(random));
    std::multimap<double, Configuration> all;
    for (const auto& candidate : candidates) {
        double distance = 0;
        for (size_t i = 0; i < candidate.size(); ++i) {
            const std::vector<std::string>& values = space.tunables()[i].values;
            if (candidate[i] != 0)
                distance += 1 + std::abs(magnitude_of(values[candidate[i]]) - magnitude_of(values[0]));
        }
        all.emplace(distance, space.configuration_of(candidate));
    }
    return all;
} catch (const Error&) {
    return {};
}

}  // namespace

int64_t largest_group_of(const Series& series, const Sizes& sizes) {
    return threads_with(series, series.record().tuning.at(sizes), sizes).value_or(0);
}

bool shrink(Series& series, const Sizes& sizes, int64_t largest_group) {
    if (series.variant->tunables.empty()) return false;
    SeriesRecord& record = series.results.record;
    const double magnitude = magnitude_of(record.tuning.at(sizes));
    // After the first step the values never grow, or two configurations could lead to each other for ever.
    const double greatest = largest_group_of(series, sizes) <= largest_group ? magnitude - 1
                            : record.details.contains(default_is_too_large)  ? magnitude
                                                                             : INFINITY;
    for (const auto& [distance, configuration] : configurations_by_distance(*series.variant)) {
        if (magnitude_of(configuration) > greatest ||
            threads_with(series, configuration, sizes).value_or(INT64_MAX) > largest_group)
            continue;
        record.tuning = Tuning::everywhere(configuration);
        record.details[default_is_too_large] = "yes";
        return true;
    }
    return false;
}

void shrink_as_before(Series& series, const SeriesRecord& stored) {
    SeriesRecord& record = series.results.record;
    if (!series.may_shrink || !stored.details.contains(default_is_too_large) ||
        stored.device != record.device || !is_same_variant(stored, record))
        return;
    record.tuning = stored.tuning;
    record.details[default_is_too_large] = "yes";
}

}  // namespace perfcal::engine
