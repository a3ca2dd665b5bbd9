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
    if (const auto whole = parse_integer(text)) return whole;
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
        if (is_setting(part)) {
            entry.benchmark.second += "/" + part;
        } else if (number && !part.starts_with("threads:")) {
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
    int64_t family = 0;     ///< differs between benchmarks of one name
};

/// Files have `family_index` since 2021. Before, a name is of another benchmark if it comes again after its
/// aggregates, or as the same repetition.
void number_families(std::vector<Row>& rows) {
    std::set<std::string> with_mean;
    for (const auto& row : rows) {
        if (row.statistic == "mean") with_mean.insert(row.run);
    }
    std::map<std::array<std::string, 3>, int64_t> seen;
    for (auto& row : rows) {
        const std::string repetition = row.statistic.empty() ? row.place.text("repetition_index", "") : "";
        if (row.place.has("family_index")) {
            row.family = parse_integer(row.place["family_index"].text()).value_or(0);
        } else if (row.statistic.empty() && repetition.empty() && with_mean.contains(row.run)) {
            row.family = seen[{row.run, "mean", ""}];
        } else {
            row.family = seen[{row.run, row.statistic, repetition}]++;
        }
    }
}

/// Before version 1.9, `real_time` is a call's wall time divided by the number of threads. Files name their
/// version since 1.8.4; nothing if that is no release's, as in builds that write "v0.0.0".
std::optional<bool> divides_by_threads(const JsonPlace& file) {
    if (!file.has("context") || !file["context"].has("library_version")) return true;
    const std::string version = file["context"]["library_version"].text();
    std::istringstream parts(version.substr(version.starts_with('v') ? 1 : 0));
    std::pair<int, int> release;
    char point = 0;
    parts >> release.first >> point >> release.second;
    return release.first < 1 ? std::nullopt : std::optional(release < std::pair(1, 9));
}

/// Until 2019 only the end of the name told.
int64_t threads_of(const Row& row) {
    constexpr std::string_view prefix = "/threads:";
    // A user's counter of that name is a real number.
    if (row.place.has("threads") && row.place["threads"].value.is_number_integer())
        return row.place["threads"].value.get<int64_t>();
    const size_t at = row.run.rfind(prefix);
    return at == std::string::npos ? 1 : parse_integer(row.run.substr(at + prefix.size())).value_or(1);
}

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
    number_families(rows);
    return rows;
}

/// Gives an unnamed argument the name of the one counter that always equals it.
void name_by_counters(std::vector<Entry>& entries, const std::vector<const JsonPlace*>& places) {
    static const std::set<std::string> own_keys{"family_index", "per_family_instance_index",
                                                "repetitions",  "repetition_index",
                                                "threads",      "iterations",
                                                "real_time",    "cpu_time"};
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
    std::map<std::pair<std::string, int64_t>, int> best_kinds;
    const auto kind_of = [](const Row& row) {
        return row.statistic.empty() ? 3 : row.statistic == "median" ? 2 : row.statistic == "mean" ? 1 : 0;
    };
    for (const auto& row : rows) {
        int& best = best_kinds[{row.run, row.family}];
        best = std::max({best, kind_of(row), 1});
    }
    const std::string time = options.time.empty() ? "real_time" : options.time;
    const std::optional<bool> is_divided = time == "real_time" ? divides_by_threads(file) : false;

    std::vector<Entry> entries;
    std::vector<const JsonPlace*> places;
    for (const auto& row : rows) {
        const JsonPlace& place = row.place;
        if (place.text("error_occurred", "false") == "true") {
            ++results.skipped["the benchmark failed: " + place.text("error_message", "no message")];
        } else if (place.text("skipped", "false") == "true") {
            ++results.skipped["the benchmark was skipped: " + place.text("skip_message", "no message")];
        } else if (kind_of(row) < best_kinds.at({row.run, row.family})) {
            ++results.skipped["it is an aggregate of other rows"];
        } else if (!is_divided.has_value() && threads_of(row) > 1) {
            ++results.skipped
                  ["versions before 1.9 divide its time by its threads, and the file's "
                   "library_version is no release; write the right one there"];
        } else {
            Entry& entry = entries.emplace_back(entry_named(row.run));
            entry.benchmark.first = row.family;
            entry.time_us = place[time].number() * time_unit_of(place);
            if (is_divided.value_or(false)) entry.time_us *= static_cast<double>(threads_of(row));
            places.push_back(&place);
        }
    }
    name_by_counters(entries, places);
    arrange(std::move(entries), results);
    return results;
}

}  // namespace perfcal
