#include <set>

#include "core/json.h"
#include "core/text.h"
#include "formats/numbers.h"
#include "formats/results/readers.h"

namespace perfcal {
namespace {

/// A cache names the card, and neither its index nor the API.
std::string device_for(const std::string& card) {
    // For host code, it is Python's `platform.processor()`.
    if (std::set<std::string>{"x86_64", "aarch64", "ppc64le", "arm", "i386"}.contains(card)) return "cpu";
    for (const char* word : {"nvidia", "geforce", "tesla", "quadro", "titan", "rtx", "gtx", "sxm", "pcie"}) {
        if (lower_case(card).find(word) != std::string::npos) return "cuda0";
    }
    return card.empty() ? "" : "opencl0";
}

/// An entry that is an expression over the tunables is no size.
Sizes sizes_of(const JsonPlace& file) {
    Sizes sizes;
    if (!file.has("problem_size")) return sizes;
    const JsonPlace problem = file["problem_size"];
    for (const auto& each : problem.value.is_array() ? problem.items() : std::vector{problem}) {
        const double size = each.value.is_primitive()
                                ? parse_number(replace_all(each.value.dump(), "\"", ""), '.').value_or(0)
                                : 0;
        if (size >= 1 && size <= largest_exact && sizes.size() < most_sizes)
            sizes.push_back(std::llround(size));
    }
    return sizes;
}

Failure failure_for(const std::string& cause) {
    if (cause.starts_with("Compilation")) return {Outcome::compile_error, Phase::compile, cause};
    if (cause.starts_with("Runtime")) return {Outcome::launch_error, Phase::execute, cause};
    return {Outcome::unsupported, Phase::prepare, cause};
}

/// Until version 1.4, a failure is filed under the objective's key, whatever that is.
std::optional<std::string> error_in(const JsonPlace& entry) {
    static const std::set<std::string> errors{"ErrorConfig", "InvalidConfig", "CompilationFailedConfig",
                                              "RuntimeFailedConfig"};
    if (entry.has("__error__")) return entry["__error__"].text();
    for (const auto& value : entry.value) {
        if (value.is_string() && errors.contains(value.get_ref<const std::string&>()))
            return value.get<std::string>();
    }
    return std::nullopt;
}

EvaluationRecord evaluation_of(const JsonPlace& entry, const std::vector<JsonPlace>& tunables,
                               const std::string& time_key) {
    EvaluationRecord evaluation;
    for (const auto& tunable : tunables) {
        const JsonPlace value = entry[tunable.text()];
        evaluation.configuration[tunable.text()] =
            value.value.is_string() ? value.text() : json_text(value.value);
    }
    if (const auto error = error_in(entry)) {
        evaluation.failure = failure_for(*error);
    } else if (!entry.has(time_key)) {
        evaluation.failure = failure_for("no " + time_key);
    } else if (const JsonPlace time = entry[time_key];
               time.value.is_string() && !parse_number(time.text(), '.')) {
        evaluation.failure = failure_for(time.text());
    } else if (const double time_ms = time.number(); is_fair_time(1e3 * time_ms)) {
        evaluation.time_us = 1e3 * time_ms;
    } else {
        evaluation.failure = failure_for("no time");
    }
    return evaluation;
}

}  // namespace

Results read_kernel_tuner(const JsonPlace& file, const ResultOptions& options) {
    Results results{"Kernel Tuner"};
    const std::vector<JsonPlace> tunables = file["tune_params_keys"].items();
    for (const auto& entry : file["cache"].items())
        results.evaluations.push_back(
            evaluation_of(entry, tunables, options.time.empty() ? "time" : options.time));
    add_best_evaluation(file, file["kernel_name"].text(), results);
    return results;
}

void add_best_evaluation(const JsonPlace& problem, const std::string& kernel, Results& results) {
    const Sizes sizes = sizes_of(problem);
    PlainSeries::Row best{.time_us = INFINITY};
    std::ranges::copy(sizes, best.sizes.begin());
    for (auto& evaluation : results.evaluations) {
        evaluation.sizes = sizes;
        if (evaluation.failure) ++results.skipped["the configuration failed: " + evaluation.failure->cause];
        if (evaluation.time_us.value_or(INFINITY) < best.time_us)
            std::tie(best.time_us, results.best) = std::pair(*evaluation.time_us, evaluation.configuration);
    }
    if (std::isinf(best.time_us)) return;
    std::vector<std::string> names =
        sizes.size() == 1 ? std::vector<std::string>{"n"} : std::vector<std::string>{"x", "y", "z", "w"};
    names.resize(sizes.size());
    results.card = one_line(problem.text("device_name", ""));
    results.series.push_back({kernel.empty() ? "" : fair_name(kernel),
                              problem.text("device_id", device_for(results.card)),
                              "",
                              names,
                              {best}});
}

}  // namespace perfcal
