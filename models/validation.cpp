#include "models/validation.h"

#include <boost/math/distributions/binomial.hpp>
#include <set>

#include "core/statistics.h"
#include "models/fitting/fit.h"

namespace perfcal {
namespace {

constexpr double chance_of_a_miss = 0.05;  // on one side of a 90% interval
constexpr double false_drift = 1e-4;       // for each model, so 1% among a hundred
constexpr int most_rounds = 200;
constexpr int most_repeats = 7;

constexpr double most_median_error = 0.25;
constexpr double least_coverage = 0.5;  // of intervals that are meant to hold nine times in ten

/// A size that is off by this factor is beyond any noise, and a model may have no more than a share of them.
constexpr double gross_miss = 2;
constexpr double most_gross_misses = 0.2;

// Processes differ by more on the host's cores, and by the most beside a busy thread on the same core.
constexpr double least_drift_on_host = 1.35;
constexpr double most_scatter = 2;

// And by microseconds: in a launch, and by where a buffer happens to lie.
constexpr double launch_slack_us = 10;
constexpr double host_slack_us = 0.3;

Estimate widened(Estimate estimate, double factor) {
    estimate.low_us = std::min(estimate.low_us, estimate.time_us / factor);
    estimate.high_us = std::max(estimate.high_us, estimate.time_us * factor);
    return estimate;
}

double chance_of_at_least(size_t misses, size_t count) {
    const boost::math::binomial by_chance(static_cast<double>(count), chance_of_a_miss);
    return misses == 0 ? 1 : cdf(complement(by_chance, static_cast<double>(misses - 1)));
}

std::vector<Sizes> fresh_sizes(const TimeTable& table, const std::vector<SizeRange>& ranges,
                               const SizeFilter& allows, int count, std::mt19937_64& random) {
    const Box& box = table.range.box;
    std::set<Sizes> found;
    std::uniform_real_distribution<double> share;
    for (int draw = 0; draw < most_rounds * count && std::ssize(found) < count; ++draw) {
        Sizes sizes;
        for (const auto& range : ranges) {
            // A single size takes one draw from each stretch of its range, so that none goes untested.
            const double position =
                ranges.size() == 1 ? (draw % count + share(random)) / count : share(random);
            sizes.push_back(nearest_allowed(
                range, box.low[sizes.size()] * std::exp2(position * box.octaves(sizes.size()))));
        }
        if (table.predict(sizes).basis == Basis::interpolated && (!allows || allows(sizes)))
            found.insert(sizes);
    }
    return {found.begin(), found.end()};
}

std::vector<Sizes> seen_sizes(const TimeTable& table) {
    std::vector<Sizes> seen;
    const auto count = static_cast<ptrdiff_t>(table.range.dimensions);
    const std::vector<int64_t>& all = table.measured.all_sizes();
    for (auto first = all.begin(); first != all.end(); first += count)
        seen.emplace_back(first, first + count);
    return seen;
}

/// Whether enough sizes are left unseen to judge the model by those alone.
bool has_fresh_sizes(const TimeTable& table, const std::vector<SizeRange>& ranges, const SizeFilter& allows) {
    std::mt19937_64 random;
    return std::ssize(fresh_sizes(table, ranges, allows, fewest_checks, random)) == fewest_checks;
}

/// A few of the sizes that a table has seen, spread over its range. They tell a changed device from a poor
/// model.
std::vector<Sizes> repeat_sizes(const std::vector<Sizes>& seen) {
    if (seen.empty()) return {};

    const auto log_volume = [](const Sizes& sizes) { return std::log(volume(sizes)); };
    const auto [least, greatest] = std::ranges::minmax(seen, {}, log_volume);
    std::set<Sizes> repeats;
    for (int step = 0; step < most_repeats; ++step) {
        const double wanted = std::lerp(log_volume(least), log_volume(greatest), (step + 0.5) / most_repeats);
        repeats.insert(std::ranges::min(
            seen, {}, [&](const Sizes& each) { return std::abs(log_volume(each) - wanted); }));
    }
    return {repeats.begin(), repeats.end()};
}

/// Whether more sizes miss on one side than chance allows. If any repeats were measured, a miss counts only
/// if the nearest of them misses on that side too.
Drift drift_of(const std::vector<Check>& checks, const std::vector<Check>& repeats) {
    const auto side_confirmed = [&](const Check& check) {
        const auto distance = [&](const Check& repeat) {
            return std::abs(std::log(volume(repeat.sizes) / volume(check.sizes)));
        };
        const Drift side = side_missed(check.predicted, check.times_us);
        const auto nearest = std::ranges::min_element(repeats, {}, distance);
        return repeats.empty() || side_missed(nearest->predicted, nearest->times_us) == side ? side
                                                                                             : Drift::none;
    };
    const auto slower = static_cast<size_t>(std::ranges::count(checks, Drift::slower, side_confirmed));
    const auto faster = static_cast<size_t>(std::ranges::count(checks, Drift::faster, side_confirmed));
    if (chance_of_at_least(std::max(slower, faster), checks.size()) > false_drift) return Drift::none;
    return slower >= faster ? Drift::slower : Drift::faster;
}

/// In every visit.
bool is_grossly_off(const Check& check) {
    const auto [least, greatest] = std::ranges::minmax(check.times_us);
    return least > check.predicted.time_us * gross_miss || greatest < check.predicted.time_us / gross_miss;
}

Validity validity_of(const std::vector<Check>& checks) {
    const auto [error, coverage, shift] = score(checks);
    const auto gross_misses = static_cast<double>(std::ranges::count_if(checks, is_grossly_off));
    if (is_far_off(error.median) || gross_misses > most_gross_misses * static_cast<double>(checks.size()))
        return Validity::large_errors;
    return coverage < least_coverage ? Validity::poor_coverage : Validity::holds;
}

std::vector<Check> checks_of(const TimeTable& table, std::vector<const StoredTime*> times) {
    std::ranges::stable_sort(times, {}, [](const StoredTime* time) { return time->summary.doubts != 0; });
    std::vector<Check> checks;
    for (const auto* time : times) {
        auto check = std::ranges::find(checks, time->sizes, &Check::sizes);
        if (check == checks.end())
            check = checks.insert(check,
                                  {time->sizes, table.predict(time->sizes), {}, time->summary.doubts != 0});
        check->times_us.push_back(time->summary.median_us);
    }
    return checks;
}

}  // namespace

Drift side_missed(const Estimate& predicted, const std::vector<double>& times_us) {
    const auto [least, greatest] = std::ranges::minmax(times_us);
    const Estimate allowed = widened(predicted, least_drift);
    if (least > allowed.high_us) return Drift::slower;
    return greatest < allowed.low_us ? Drift::faster : Drift::none;
}

SpotCheck spot_check_at(const Sizes& sizes, const Points& points, const TimeTable& table, bool is_steady) {
    const auto [time_us, low_us, high_us, basis] = table.predict(sizes);
    const double scatter = std::max(high_us / time_us, std::exp(points.disagreement));
    const double slack_us =
        is_steady ? std::min(points.all.front().time_us / 2, launch_slack_us) : host_slack_us;
    const double factor = std::clamp(scatter, is_steady ? least_drift : least_drift_on_host, most_scatter);
    return {sizes, widened({time_us, time_us - slack_us, time_us + slack_us}, factor), scatter};
}

void share_scatter(const std::vector<SpotCheck*>& spots) {
    std::vector<double> scatters;
    for (const auto* spot : spots) scatters.push_back(spot->scatter);
    for (auto* spot : spots)
        spot->expected =
            widened(spot->expected, std::min(most_scatter, least_drift * quantile(scatters, 0.8)));
}

std::vector<Sizes> validation_sizes(const TimeTable& table, const std::vector<SizeRange>& ranges, int count,
                                    std::mt19937_64& random, const SizeFilter& allows) {
    std::vector<Sizes> sizes = fresh_sizes(table, ranges, allows, count, random);
    const std::vector<Sizes> seen = seen_sizes(table);
    std::ranges::copy(has_fresh_sizes(table, ranges, allows) ? repeat_sizes(seen) : seen,
                      std::back_inserter(sizes));
    return sizes;
}

Score score(const std::vector<Check>& checks) {
    std::vector<double> errors;
    double inside = 0;
    for (const auto& [sizes, predicted, times_us, is_disturbed] : checks) {
        errors.push_back(std::log(times_us[0] / predicted.time_us));
        inside += predicted.low_us <= times_us[0] && times_us[0] <= predicted.high_us ? 1 : 0;
    }
    return {accuracy_of(errors), inside / static_cast<double>(checks.size()), std::expm1(median(errors))};
}

bool is_far_off(double median_error) {
    return median_error > most_median_error;
}

Validation validate_model(const TimeTable& table, const std::vector<SizeRange>& ranges,
                          const std::vector<const StoredTime*>& times, const SizeFilter& allows) {
    const bool has_repeats = has_fresh_sizes(table, ranges, allows);
    Validation validation;
    std::vector<Check> checks;
    std::vector<Check> repeats;
    for (const Check& check : checks_of(table, times)) {
        const bool is_repeat = has_repeats && table.measured.find(check.sizes) != nullptr;
        if (!is_repeat) validation.checks.push_back(check);
        if (!check.is_disturbed) (is_repeat ? repeats : checks).push_back(check);
    }
    const ptrdiff_t needed =
        has_repeats ? fewest_checks : std::clamp<ptrdiff_t>(std::ssize(seen_sizes(table)), 1, fewest_checks);
    validation.drift = drift_of(checks, repeats);
    if (validation.drift != Drift::none) {
        validation.validity = Validity::drift;
    } else if (std::ssize(checks) >= needed) {
        validation.validity = validity_of(checks);
    } else {
        // A kernel that has become far slower leaves time for few sizes.
        checks.insert(checks.end(), repeats.begin(), repeats.end());
        if (!checks.empty() && std::ranges::all_of(checks, is_grossly_off))
            validation.validity = Validity::large_errors;
    }
    return validation;
}

}  // namespace perfcal
