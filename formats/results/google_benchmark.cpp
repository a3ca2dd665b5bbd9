#include <cmath>
#include <set>
#include <sstream>

#include "core/json.h"
#include "core/text.h"
#include "formats/numbers.h"
#include "formats/results/readers.h"

namespace perfcal {
namespace {

constexpr std::array statistics{"mean", "median", "stddev", "cv", "BigO", "RMS"};

/// Until 2017, names had "8k" for 8192.
std::optional<int64_t> argument_in(std::string_view text) {
    if (const auto whole = whole_number(text)) return whole;
    const size_t power = text.empty() ? std::string_view::npos : std::string_view("kMG").find(text.back());
    const auto number = parse_number(text.substr(0, text.size() - 1), '.');
    if (power == std::string_view::npos || !number || !(std::abs(*number) < 1e6)) return std::nullopt;
    return std::llround(std::ldexp(*number, 10 * static_cast<int>(power + 1)));
}

/// It says how the benchmark was timed, and not what it did.
bool is_setting(const std::string& part) {
    static const std::set<std::string> settings{"real_time", "manual_time", "process_time",   "iterations",
                                                "repeats",   "min_time",    "min_warmup_time"};
    return settings.contains(part.substr(0, part.find(':')));
}

/// "Fixture/Case/64/k:8/min_time:0.1/threads:4"
Entry entry_named(const std::string& name) {
    Entry entry{.device = "cpu"};
    std::istringstream parts(name);
    std::getline(parts, entry.codelet, '/');
    for (std::string part; std::getline(parts, part, '/');) {
        const size_t colon = part.rfind(':');
        const auto number = argument_in(std::string_view(part).substr(colon + 1));
        if (is_setting(part)) continue;
        if (number && !part.starts_with("threads:")) {
            entry.numbers.emplace_back(colon == std::string::npos
                                           ? fmt::format("arg{}", entry.numbers.size() + 1)
                                           : part.substr(0, colon),
                                       *number);
        } else if (number || !entry.numbers.empty()) {
            entry.traits.push_back(part);
        } else {
            entry.codelet += "/" + part;
        }
    }
    return entry;
}

double time_unit_of(const JsonPlace& row) {
    const std::optional<double> unit = microseconds_in(lower_case(trim(row.text("time_unit", "ns"))));
    if (!unit) row["time_unit"].fail("ns, us, ms or s is expected");
    return *unit;
}

struct Row {
    JsonPlace place;
    std::string run;        ///< the benchmark's name
    std::string statistic;  ///< empty for a sample
};

std::vector<Row> read_rows(const JsonPlace& file) {
    const std::vector<JsonPlace> places = file["benchmarks"].items();
    std::set<std::string> names;
    for (const auto& place : places) names.insert(place["name"].text());
    std::vector<Row> rows;
    for (const auto& place : places) {
        const std::string name = place["name"].text();
        const size_t bar = name.rfind('_');
        const std::string stem = name.substr(0, bar);
        const std::string ending = bar == std::string::npos ? "" : name.substr(bar + 1);
        // Until 2018 only the name told, and a benchmark's own may end in "_mean".
        const bool is_aggregate =
            place.has("run_type")
                ? place["run_type"].text() == "aggregate"
                : !ending.empty() && (names.contains(stem + "_stddev") || names.contains(stem + "_BigO")) &&
                      (std::ranges::count(statistics, ending) != 0 || names.contains(stem));
        rows.push_back({place, place.text("run_name", is_aggregate ? stem : name),
                        is_aggregate ? place.text("aggregate_name", ending.empty() ? "other" : ending) : ""});
    }
    return rows;
}

/// Gives an unnamed argument the name of the one counter that always equals it.
void name_by_counters(std::vector<Entry>& entries, const std::vector<const JsonPlace*>& places) {
    static const std::set<std::string> own_keys{"family_index", "per_family_instance_index",
                                                "repetitions",  "repetition_index",
                                                "threads",      "iterations"};
    std::map<std::pair<std::string, std::string>, std::set<std::string>> candidates;
    for (size_t i = 0; i < entries.size(); ++i) {
        for (const auto& [name, number] : entries[i].numbers) {
            std::set<std::string> equal;
            for (const auto& item : places[i]->value.items()) {
                if (item.value().is_number() && item.value() == number && !own_keys.contains(item.key()))
                    equal.insert(item.key());
            }
            auto& kept = candidates.try_emplace({entries[i].codelet, name}, equal).first->second;
            std::erase_if(kept, [&](const std::string& key) { return !equal.contains(key); });
        }
    }
    for (auto& entry : entries) {
        for (auto& [name, number] : entry.numbers) {
            const auto& found = candidates.at({entry.codelet, name});
            if (name.starts_with("arg") && found.size() == 1 && is_identifier(*found.begin()))
                name = *found.begin();
        }
    }
}

}  // namespace

Results read_google_benchmark(const JsonPlace& file, const ResultOptions& options) {
    Results results{"Google Benchmark"};
    const std::vector<Row> rows = read_rows(file);
    // Of a benchmark that reported only its aggregates, one stands in for the samples.
    std::map<std::string, int> best_kinds;
    const auto kind_of = [](const Row& row) {
        return row.statistic.empty() ? 3 : row.statistic == "median" ? 2 : row.statistic == "mean" ? 1 : 0;
    };
    for (const auto& row : rows) best_kinds[row.run] = std::max({best_kinds[row.run], kind_of(row), 1});

    std::vector<Entry> entries;
    std::vector<const JsonPlace*> places;
    for (const auto& row : rows) {
        const JsonPlace& place = row.place;
        if (place.text("error_occurred", "false") == "true") {
            ++results.skipped["the benchmark failed: " + place.text("error_message", "no message")];
        } else if (place.text("skipped", "false") == "true") {
            ++results.skipped["the benchmark was skipped: " + place.text("skip_message", "no message")];
        } else if (kind_of(row) < best_kinds.at(row.run)) {
            ++results.skipped["it is an aggregate of other rows"];
        } else {
            entries.push_back(entry_named(row.run));
            entries.back().time_us =
                place[options.time.empty() ? "real_time" : options.time].number() * time_unit_of(place);
            places.push_back(&place);
        }
    }
    name_by_counters(entries, places);
    arrange(std::move(entries), results);
    return results;
}

}  // namespace perfcal
