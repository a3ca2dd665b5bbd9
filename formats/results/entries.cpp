#include <algorithm>
#include <set>

#include "core/text.h"
#include "formats/numbers.h"
#include "formats/results/readers.h"

namespace perfcal {
namespace {

using Names = std::vector<std::string>;

bool can_be_size(int64_t number) {
    return number >= 1 && static_cast<double>(number) <= largest_exact;
}

/// Their places among the numbers.
std::vector<size_t> find_sizes(const std::vector<const Entry*>& alike) {
    std::vector<size_t> places;
    for (size_t i = 0; i < alike.front()->numbers.size() && places.size() < most_sizes; ++i) {
        std::set<int64_t> values;
        for (const Entry* entry : alike) values.insert(entry->numbers[i].second);
        // A range of sizes may start at 0, but then goes further than indices and flags do.
        const bool is_range = *values.begin() == 0 && *values.rbegin() >= 64;
        if (is_range || std::ranges::all_of(values, can_be_size)) places.push_back(i);
    }
    return places;
}

void add_series(const std::string& codelet, const std::vector<const Entry*>& alike, Results& results) {
    const std::vector<size_t> places = find_sizes(alike);
    Names size_names;
    for (const size_t i : places) size_names.push_back(alike.front()->numbers[i].first);
    if (size_names == Names{"arg1"}) size_names = {"n"};
    std::map<std::pair<std::string, std::string>, size_t> series_places;
    for (const Entry* entry : alike) {
        PlainSeries::Row row{.time_us = entry->time_us};
        Names traits;
        size_t sizes = 0;
        for (size_t i = 0; i < entry->numbers.size(); ++i) {
            const auto& [name, number] = entry->numbers[i];
            if (std::ranges::count(places, i) == 0) {
                traits.push_back(fmt::format("{}={}", name, number));
            } else if (can_be_size(number)) {
                row.sizes.at(sizes++) = number;
            }
        }
        if (sizes < places.size()) {
            ++results.skipped["a size is 0"];
            continue;
        }
        traits.insert(traits.end(), entry->traits.begin(), entry->traits.end());
        const std::string variant = traits.empty() ? "" : fair_name(join(traits, ","));
        const auto [place, is_new] =
            series_places.try_emplace({entry->device, variant}, results.series.size());
        if (is_new) results.series.push_back({fair_name(codelet), entry->device, variant, size_names});
        results.series[place->second].rows.push_back(row);
    }
}

/// Names that can be typed as NAME=VALUE, and told apart.
void tidy_names(Entry& entry) {
    std::set<std::string> taken;
    for (auto& [name, number] : entry.numbers) {
        name = replace_all(replace_all(fair_name(trim(name)), " ", "_"), "=", "_");
        const std::string stem = name;
        for (int copy = 2; !taken.insert(lower_case(name)).second; ++copy)
            name = fmt::format("{}_{}", stem, copy);
    }
}

/// Benchmarks of one name add up to one codelet, as when each registers one size, unless they time one call.
void separate_same_names(std::vector<Entry>& entries) {
    using Calls = std::set<std::tuple<std::string, decltype(Entry::numbers), Names>>;
    std::map<std::string, std::map<decltype(Entry::benchmark), std::vector<Entry*>>> by_name;
    for (Entry& entry : entries) by_name[entry.codelet][entry.benchmark].push_back(&entry);
    for (const auto& [name, benchmarks] : by_name) {
        std::vector<Calls> codelets;
        for (const auto& [benchmark, members] : benchmarks) {
            Calls calls;
            for (const Entry* entry : members) calls.emplace(entry->device, entry->numbers, entry->traits);
            const auto has_room = [&](const Calls& taken) {
                return std::ranges::none_of(calls, [&](const auto& call) { return taken.contains(call); });
            };
            const auto place =
                static_cast<size_t>(std::ranges::find_if(codelets, has_room) - codelets.begin());
            if (place == codelets.size()) codelets.emplace_back();
            codelets[place].merge(calls);
            if (place == 0) continue;
            for (Entry* entry : members) entry->codelet += fmt::format("({})", place + 1);
        }
    }
}

}  // namespace

std::string fair_name(std::string_view text) {
    if (is_fair_name(text)) return std::string(text);
    std::string start = one_line(text.substr(0, 150));
    std::erase_if(start, [](char c) { return c < ' ' || c > '~'; });
    return fmt::format("{}~{}", start, hash_text(text));
}

void arrange(std::vector<Entry> entries, Results& results) {
    separate_same_names(entries);
    std::map<std::string, std::map<Names, std::vector<const Entry*>>> families;
    for (Entry& entry : entries) {
        if (!is_fair_time(entry.time_us)) {
            ++results.skipped["its time is not a positive number"];
            continue;
        }
        tidy_names(entry);
        Names names;
        for (const auto& [name, number] : entry.numbers) names.push_back(name);
        families[entry.codelet][names].push_back(&entry);
    }
    for (const auto& [codelet, by_names] : families) {
        // A codelet has one set of sizes. Its commonest keeps its name.
        const auto commonest =
            std::ranges::max_element(by_names, {}, [](const auto& each) { return each.second.size(); });
        for (const auto& [names, alike] : by_names)
            add_series(names == commonest->first ? codelet : fmt::format("{}({})", codelet, join(names, ",")),
                       alike, results);
    }
}

}  // namespace perfcal
