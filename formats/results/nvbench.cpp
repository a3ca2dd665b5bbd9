// Before version 1 of the layout, its lists were objects, keyed by the names that are now inside them.

#include "core/json.h"
#include "formats/numbers.h"
#include "formats/results/readers.h"

namespace perfcal {
namespace {

/// In the order in which they are looked for.
constexpr std::array usual_times{"nv/cold/time/gpu/mean", "Average GPU Time (Cold)", "nv/batch/time/gpu/mean",
                                 "Average GPU Time (Batch)", "nv/cpu_only/time/cpu/mean"};

std::optional<double> seconds_of(const JsonPlace& state, const std::string& tag) {
    if (!state.has("summaries")) return std::nullopt;
    for (const auto& summary : state["summaries"].items()) {
        if (summary.text("tag", summary.key) != tag) continue;
        for (const auto& datum : (summary.has("data") ? summary["data"] : summary).items()) {
            if (datum.text("name", datum.key) == "value") return datum["value"].number();
        }
    }
    return std::nullopt;
}

Entry entry_of(const JsonPlace& benchmark, const JsonPlace& state) {
    Entry entry{benchmark["name"].text(), "cpu"};
    if (state.has("device") && state["device"].number() >= 0)
        entry.device = fmt::format("cuda{:.0f}", state["device"].number());
    if (!state.has("axis_values")) return entry;
    for (const auto& axis : state["axis_values"].items()) {
        const std::string name = axis.text("name", axis.key);
        const std::string value = axis["value"].text();
        if (const auto number =
                parse_integer(value.ends_with(".0") ? value.substr(0, value.size() - 2) : value);
            number && axis.text("type", "") == "int64") {
            entry.numbers.emplace_back(name, *number);
        } else {
            const bool is_real = axis.text("type", "") == "float64";
            entry.traits.push_back(name + "=" +
                                   (is_real ? fmt::format("{:.9g}", axis["value"].number()) : value));
        }
    }
    return entry;
}

}  // namespace

Results read_nvbench(const JsonPlace& file, const ResultOptions& options) {
    Results results{"nvbench"};
    const std::vector<std::string> tags =
        options.time.empty() ? std::vector<std::string>(usual_times.begin(), usual_times.end())
                             : std::vector{options.time};
    std::vector<Entry> entries;
    int64_t index = 0;
    for (const auto& benchmark : file["benchmarks"].items()) {
        ++index;
        for (const auto& state : benchmark["states"].items()) {
            const auto tag = std::ranges::find_if(
                tags, [&](const auto& each) { return seconds_of(state, each).has_value(); });
            if (state.text("is_skipped", "false") == "true") {
                ++results.skipped["the benchmark was skipped: " + state.text("skip_reason", "no reason")];
            } else if (tag == tags.end()) {
                ++results.skipped["it has no " + tags.front()];
            } else {
                entries.push_back(entry_of(benchmark, state));
                entries.back().benchmark.first = index;
                entries.back().time_us = 1e6 * seconds_of(state, *tag).value();
            }
        }
    }
    arrange(std::move(entries), results);
    return results;
}

}  // namespace perfcal
