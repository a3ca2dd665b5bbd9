// `find_shapes_and_sizes`: tries each guess at every size that two observations may have had.

#include <cmath>

#include "formats/starpu/shapes/shapes.h"

namespace perfcal::starpu {
namespace {

using Candidates = std::vector<SizeValues>;

/// One try at a pair of observations.
struct Attempt {
    size_t footprints = 0;   ///< how many are computed: guesses times candidates
    bool is_narrow = false;  ///< the candidates are only the values that are both listed and likely

    bool is_quick() const { return footprints <= 1 << 18; }
};

/// In turn. Each of the last two takes about a second.
constexpr std::array<Attempt, 3> attempts{{{1 << 18, false}, {1 << 24, true}, {1 << 24, false}}};
constexpr size_t most_guesses = 1 << 20;
constexpr size_t most_listed_values = 1000;  // of a single size; its likely values do for a longer range
constexpr int64_t farthest_factor = 16;      // outside the range
constexpr int64_t most_scalar_bytes = 32;
constexpr size_t most_completions = 2000;  // round sizes have like differences, so many guesses match
constexpr size_t most_failed_pairs = 3;

// With more freedom than this, a guess could match by chance.
constexpr size_t most_variables = 4;
constexpr double most_ways_to_split = 1 << 16;  // a task's bytes among its variables
constexpr int64_t most_unconfirmed_constants = 2;

/// A single size divides a task's bytes, apart from a few scalars. So runs outside the range count too.
Candidates likely_values(const Observation& observation, const Application& application) {
    if (application.sizes.size() != 1) return {};
    const std::vector<int64_t>& range = application.sizes[0].values;
    Candidates all;
    for (int64_t scalars = 0; scalars <= most_scalar_bytes; scalars += 4) {
        const int64_t bytes = observation.size - scalars;
        for (int64_t divisor = 1; divisor <= bytes / divisor && divisor <= 1 << 20; ++divisor) {
            if (bytes % divisor != 0) continue;
            for (const int64_t value : {divisor, bytes / divisor}) {
                if (value * farthest_factor >= range.front() && value <= farthest_factor * range.back())
                    all.push_back({static_cast<double>(value)});
            }
        }
    }
    return all;
}

/// One observation cannot show what grows, but variables never do.
std::optional<Application::Task> task_of_variables(Observation observation, const SizeValues& any_values) {
    static const BufferGuess variable{Interface::variable, {nullptr}};
    observation.values = any_values;
    for (Guess guess; guess.size() <= most_variables; guess.push_back(&variable)) {
        if (guess.size() > 1 && std::pow(observation.size, guess.size() - 1) > most_ways_to_split) break;
        if (auto task = complete(guess, {&observation, 1})) return task;
    }
    return std::nullopt;
}

class SizeSearch {
public:
    /// With `looks_beyond`, the values may also be others than those listed.
    SizeSearch(const Application& application, Candidates listed, bool looks_beyond, Guesses& guesses,
               const std::function<bool()>& has_time)
        : application_(application),
          listed_(std::move(listed)),
          looks_beyond_(looks_beyond),
          guesses_(guesses),
          has_time_(has_time) {}

    /// Returns whether all are explained.
    bool explain(UnknownSizes& symbol) {
        in_hand_ = &symbol.observations;
        std::ranges::sort(symbol.observations, std::greater{}, &Observation::size);
        for (auto& each : symbol.observations) {
            if (!each.values.empty()) continue;
            if (auto task = task_of_variables(each, listed_.front())) {
                symbol.tasks.push_back(std::move(*task));
                each.values = listed_.front();
            }
        }
        for (const Attempt& attempt : attempts) {
            while (add_task(symbol, attempt)) continue;
        }
        return std::ranges::count(symbol.observations, SizeValues{}, &Observation::values) == 0;
    }

private:
    bool add_task(UnknownSizes& symbol, const Attempt& attempt) {
        std::vector<const Observation*> left;
        for (const auto& each : symbol.observations) {
            if (each.values.empty()) left.push_back(&each);
        }
        size_t failures = 0;
        for (size_t smaller = 1; smaller < left.size(); ++smaller) {
            for (size_t larger = 0; larger < smaller && failures++ < most_failed_pairs; ++larger) {
                auto task = search({*left[larger], *left[smaller]}, attempt);
                if (task && give_values(*task, symbol.observations) > 0) {
                    symbol.tasks.push_back(std::move(*task));
                    return true;
                }
            }
        }
        return false;
    }

    /// Returns to how many.
    size_t give_values(const Application::Task& task, std::vector<Observation>& observations) const {
        size_t count = 0;
        for (auto& each : observations) {
            if (!each.values.empty()) continue;
            const auto fits = [&](const SizeValues& values) {
                return explains(task, {values, each.footprint, each.size});
            };
            const auto take_from = [&](const Candidates& candidates) {
                const auto found = std::ranges::find_if(candidates, fits);
                if (found != candidates.end()) each.values = *found;
            };
            take_from(listed_);
            if (each.values.empty()) take_from(beyond(each));
            count += each.values.empty() ? 0 : 1;
        }
        return count;
    }

    Candidates beyond(const Observation& observation) const {
        return looks_beyond_ ? likely_values(observation, application_) : Candidates{};
    }

    Candidates candidates_for(const std::array<Observation, 2>& pair, bool is_narrow) const {
        std::set<SizeValues> all;
        for (const auto& each : pair) {
            for (const auto& values : likely_values(each, application_)) {
                if (std::ranges::binary_search(listed_, values) || (looks_beyond_ && !is_narrow))
                    all.insert(values);
            }
        }
        if (!is_narrow && (application_.sizes.size() > 1 || listed_.size() <= most_listed_values))
            all.insert(listed_.begin(), listed_.end());
        return {all.begin(), all.end()};
    }

    std::optional<Application::Task> search(std::array<Observation, 2> pair, const Attempt& attempt) {
        const Candidates candidates = candidates_for(pair, attempt.is_narrow);
        if (candidates.size() < 2) return std::nullopt;
        const auto nodes = guesses_.first(std::min(most_guesses, 1 + attempt.footprints / candidates.size()));
        const uint32_t difference = pair[0].footprint ^ pair[1].footprint;
        // A row for each node, with its footprint at each candidate.
        std::vector<uint32_t> footprints(nodes.size() * candidates.size());
        for (size_t place = 0; place < candidates.size(); ++place) {
            const std::vector<uint32_t> hashes = guesses_.hashes_at(candidates[place]);
            for (size_t i = 1; i < nodes.size(); ++i) {
                footprints[i * candidates.size() + place] = footprint_after(
                    footprints[nodes[i].parent * candidates.size() + place], hashes[nodes[i].buffer]);
            }
            if (!attempt.is_quick() && !has_time_()) return std::nullopt;
        }
        size_t completions = 0;
        std::vector<std::pair<uint32_t, size_t>> row(candidates.size());
        for (uint32_t node = 1; node < nodes.size(); ++node) {
            // Two footprints with that difference get one key.
            for (size_t place = 0; place < row.size(); ++place) {
                const uint32_t footprint = footprints[node * row.size() + place];
                row[place] = {std::min(footprint, footprint ^ difference), place};
            }
            std::ranges::sort(row);
            for (size_t i = 1; i < row.size(); ++i) {
                const size_t one = row[i - 1].second;
                const size_t other = row[i].second;
                if ((footprints[node * row.size() + one] ^ footprints[node * row.size() + other]) !=
                    difference)
                    continue;
                if (auto task = task_at(node, pair, {candidates[one], candidates[other]})) return task;
                if (++completions == most_completions) return std::nullopt;
            }
        }
        return std::nullopt;
    }

    bool explains_a_third(const Application::Task& task) const {
        std::vector<Observation> trial = *in_hand_;
        return give_values(task, trial) > 2;
    }

    /// Either observation may have either values.
    std::optional<Application::Task> task_at(uint32_t node, std::array<Observation, 2> pair,
                                             const std::array<SizeValues, 2>& values) const {
        Guess guess = guesses_.backwards(node);
        std::ranges::reverse(guess);
        for (const size_t first : {1, 0}) {
            pair[0].values = values[first];
            pair[1].values = values[1 - first];
            auto task = complete(guess, pair);
            if (task && (count_constants(guess) <= most_unconfirmed_constants || explains_a_third(*task)))
                return task;
        }
        return std::nullopt;
    }

    const Application& application_;
    const std::vector<Observation>* in_hand_ = nullptr;  ///< of the symbol that is being explained
    Candidates listed_;
    bool looks_beyond_;
    Guesses& guesses_;
    const std::function<bool()>& has_time_;
};

/// The values at which its sides were seen to vary.
std::set<SizeValues> values_of(const UnknownSizes& symbol) {
    std::set<SizeValues> all;
    for (const auto& task : symbol.tasks) {
        for (const auto& each : symbol.observations) {
            if (!task.used_sizes().empty() && explains(task, each)) all.insert(each.values);
        }
    }
    return all;
}

}  // namespace

void find_shapes_and_sizes(std::map<std::string, UnknownSizes>& symbols, const Application& application,
                           Guesses& guesses, const std::function<bool()>& has_time) {
    const Candidates range = application.combinations();
    const auto unexplained = symbols;
    SizeSearch anywhere(application, range, true, guesses, has_time);
    std::set<SizeValues> smallest;
    const auto rank = [&](const std::set<SizeValues>& values) {
        return std::tuple(!std::ranges::includes(range, values), *values.begin(), -std::ssize(values));
    };
    for (auto& [name, symbol] : symbols) {
        anywhere.explain(symbol);
        const std::set<SizeValues> own = values_of(symbol);
        if (!own.empty() && (smallest.empty() || rank(own) < rank(smallest))) smallest = own;
    }
    // A symbol with only a vector of 2*n reads as one of n, until its sizes are held against the others'.
    for (auto [name, symbol] : unexplained) {
        if (std::ranges::includes(smallest, values_of(symbols.at(name)))) continue;
        SizeSearch alike(application, {smallest.begin(), smallest.end()}, false, guesses, has_time);
        if (alike.explain(symbol)) symbols[name] = std::move(symbol);
    }
}

}  // namespace perfcal::starpu
