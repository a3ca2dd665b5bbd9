// `find_shapes`: meets in the middle, with a task's first buffers from one side and its last from the other.

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "formats/starpu/shapes/shapes.h"

namespace perfcal::starpu {
namespace {

/// How many guesses each half may have, in turn. The last takes a few tenths of a second.
constexpr std::array<size_t, 3> half_counts{1 << 10, 1 << 15, 1 << 19};

// Sizes with a large step leave their low bits 0, so that n and n + 2 differ alike and many guesses match.
constexpr size_t most_matches = 1 << 16;
constexpr size_t most_slow_completions = 200;  // those with several constants

constexpr size_t most_partners = 4;
constexpr size_t most_failures = 2;  // then the rest are unlikely to be explained either
constexpr size_t sizes_to_confirm = 3;
constexpr int64_t largest_divisor = 4096;  // in a `size_base`

class KnownSizes {
public:
    KnownSizes(const std::set<Observation>& observations, Guesses& guesses, const std::function<void()>& tick)
        : guesses_(guesses), tick_(tick) {
        for (const auto& each : observations) by_values_[each.values].push_back(each);
        for (auto& [values, here] : by_values_) std::ranges::sort(here, {}, &Observation::size);
    }

    std::optional<Application::Task> task_for(const Observation& observation) {
        for (const size_t count : half_counts) {
            for (const auto& partner : partners_of(observation)) {
                tick_();
                if (auto task = search(observation, partner, count)) return task;
            }
        }
        return std::nullopt;
    }

    /// A multiple of a product of the sizes.
    std::optional<Application::Task> size_base_for(const Observation& observation,
                                                   const Application& application) const {
        constexpr size_t powers = 4;
        const std::vector<std::string> size_names = application.size_names();
        for (size_t way = 0; way < static_cast<size_t>(std::pow(powers, size_names.size())); ++way) {
            std::string factors;
            double product = 1;
            for (size_t axis = 0, digits = way; axis < size_names.size(); ++axis, digits /= powers) {
                for (size_t i = 0; i < digits % powers; ++i) factors += "*" + size_names[axis];
                product *= std::pow(observation.values[axis], digits % powers);
            }
            if (product > largest_exact) continue;
            const int64_t common = std::gcd(observation.size, static_cast<int64_t>(product));
            const int64_t divisor = static_cast<int64_t>(product) / common;
            if (divisor > largest_divisor) continue;
            const std::string text = fmt::format("{}{}{}", observation.size / common, factors,
                                                 divisor > 1 ? fmt::format("/{}", divisor) : "");
            const Application::Task task{.size_base = Expression(text, size_names, Arithmetic::integer)};
            const auto holds = [&](const auto& here) {
                return std::ranges::any_of(here.second, std::bind_front(explains, std::cref(task)));
            };
            if (is_enough(std::ranges::count_if(by_values_, holds))) return task;
        }
        return std::nullopt;
    }

private:
    bool is_enough(size_t sizes) const { return sizes >= std::min(sizes_to_confirm, by_values_.size()); }

    /// What the same task may have given in the runs next to its own, the likeliest first.
    std::vector<Observation> partners_of(const Observation& observation) const {
        const auto own = by_values_.find(observation.values);
        const auto rank_in = [](const std::vector<Observation>& here, const Observation& each) {
            return static_cast<double>(std::ranges::find(here, each) - here.begin()) /
                   static_cast<double>(here.size());
        };
        if (by_values_.size() == 1) return {observation};
        const std::vector<Observation>& others =
            (own == by_values_.begin() ? std::next(own) : std::prev(own))->second;
        std::vector<Observation> partners = others;
        std::ranges::stable_sort(partners, {}, [&](const Observation& each) {
            return std::pair(each.footprint != observation.footprint,
                             std::abs(rank_in(others, each) - rank_in(own->second, observation)));
        });
        partners.resize(std::min(partners.size(), most_partners));
        return partners;
    }

    /// The likeliest pairs of a first and a last half whose footprints differ as those two do.
    std::set<std::tuple<double, uint32_t, uint32_t>> matching_halves(const Observation& one,
                                                                     const Observation& other, size_t count) {
        const auto nodes = guesses_.first(count);
        std::vector<uint32_t> changes = guesses_.hashes_at(one.values);
        std::ranges::transform(changes, guesses_.hashes_at(other.values), changes.begin(), std::bit_xor{});
        std::vector<std::pair<uint32_t, uint32_t>> firsts(count);  // the difference after each, and its node
        std::vector<uint32_t> before_lasts(count, one.footprint ^ other.footprint);
        for (uint32_t i = 1; i < count; ++i) {
            const auto& [parent, buffer, bits] = nodes[i];
            firsts[i] = {footprint_after(firsts[parent].first, changes[buffer]), i};
            before_lasts[i] = footprint_before(before_lasts[parent], changes[buffer]);
        }
        std::ranges::sort(firsts);
        std::set<std::tuple<double, uint32_t, uint32_t>> matches;
        for (uint32_t last = 0; last < count; ++last) {
            for (auto first = std::ranges::lower_bound(firsts, std::pair(before_lasts[last], 0U));
                 first != firsts.end() && first->first == before_lasts[last]; ++first) {
                const double bits = nodes[first->second].bits + nodes[last].bits;
                if (matches.size() == most_matches && bits >= std::get<0>(*matches.rbegin())) break;
                matches.emplace(bits, first->second, last);
                if (matches.size() > most_matches) matches.erase(std::prev(matches.end()));
            }
        }
        return matches;
    }

    std::optional<Application::Task> search(const Observation& one, const Observation& other, size_t count) {
        std::set<Guess> tried;  // a guess can be cut in several places
        size_t slow_completions = 0;
        for (const auto& [bits, first, last] : matching_halves(one, other, count)) {
            Guess guess = guesses_.backwards(first);
            std::ranges::reverse(guess);
            std::ranges::copy(guesses_.backwards(last), std::back_inserter(guess));
            const bool is_slow = count_constants(guess) > 1;
            if ((is_slow && slow_completions == most_slow_completions) || !tried.insert(guess).second)
                continue;
            // The constants add the same to its footprint at every size.
            const uint32_t of_constants = one.footprint ^ footprint_at(guess, one.values);
            std::vector<Observation> matched;
            for (const auto& [values, here] : by_values_) {
                const auto found = std::ranges::find(here, footprint_at(guess, values) ^ of_constants,
                                                     &Observation::footprint);
                if (found != here.end()) matched.push_back(*found);
            }
            if (!is_enough(matched.size())) continue;
            if (auto task = complete(guess, matched)) return task;
            slow_completions += is_slow ? 1 : 0;
            tick_();
        }
        return std::nullopt;
    }

    Guesses& guesses_;
    const std::function<void()>& tick_;
    std::map<SizeValues, std::vector<Observation>> by_values_;  ///< each by size
};

}  // namespace

std::vector<Application::Task> find_shapes(const std::set<Observation>& observations,
                                           const Application& application, Guesses& guesses,
                                           const std::function<void()>& tick) {
    KnownSizes search(observations, guesses, tick);
    // The largest first: what holds only of small numbers is then never tried.
    std::vector<Observation> left(observations.begin(), observations.end());
    std::ranges::stable_sort(left, {}, &Observation::size);
    std::vector<Application::Task> tasks;
    for (size_t failures = 0; !left.empty() && failures < most_failures;) {
        const Observation largest = left.back();
        left.pop_back();
        const bool has_size_base = largest.size > 0 && largest.footprint == footprint_of_size(largest.size);
        auto task = has_size_base ? search.size_base_for(largest, application) : search.task_for(largest);
        if (task) {
            std::erase_if(left, std::bind_front(explains, std::cref(tasks.emplace_back(std::move(*task)))));
        } else {
            ++failures;
        }
    }
    return tasks;
}

}  // namespace perfcal::starpu
