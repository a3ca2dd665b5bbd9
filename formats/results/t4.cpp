#include <algorithm>

#include "core/json.h"
#include "core/statistics.h"
#include "core/text.h"
#include "formats/numbers.h"
#include "formats/results/readers.h"

namespace perfcal {
namespace {

/// Published files spell "milliseconds" with one l.
double microseconds_in(const JsonPlace& unit) {
    const std::string name = lower_case(trim(unit.text()));
    for (const auto& [symbol, start, factor] :
         {std::tuple{"ns", "nano", 1e-3}, {"us", "micro", 1.0}, {"ms", "mil", 1e3}, {"s", "sec", 1e6}}) {
        if (name == symbol || name.starts_with(start)) return factor;
    }
    unit.fail("this is not a unit of time",
              R"(use "seconds", "milliseconds", "microseconds" or "nanoseconds")");
}

std::optional<Failure> invalidity_of(const JsonPlace& result) {
    static const std::map<std::string, std::pair<Outcome, Phase>> kinds{
        {"timeout", {Outcome::timeout, Phase::execute}},
        {"compile", {Outcome::compile_error, Phase::compile}},
        {"runtime", {Outcome::launch_error, Phase::execute}},
        {"correctness", {Outcome::wrong_result, Phase::verify}},
        {"constraints", {Outcome::unsupported, Phase::prepare}}};
    std::string word = lower_case(result["invalidity"].text());
    if (word == "correct" && result.has("correctness") && result["correctness"].number() == 0)
        word = "correctness";
    if (word == "correct") return std::nullopt;
    const auto kind = kinds.find(word);
    if (kind == kinds.end())
        result["invalidity"].fail("this is not one of T4's words",
                                  "use correct, timeout, compile, runtime, correctness or constraints");
    return Failure{kind->second.first, kind->second.second, word};
}

/// The measurement of that name, or else the median of the run times. NaN if there is none.
double time_us_of(const JsonPlace& result, const std::string& name, std::optional<double> usual_us) {
    const auto in_usual_unit = [&](double value) {
        if (!usual_us)
            result.fail("it has a time with no unit",
                        R"(give the file one, as in "metadata": {"timeunit": "milliseconds"})");
        return value * *usual_us;
    };
    for (const auto& each :
         result.has("measurements") ? result["measurements"].items() : std::vector<JsonPlace>{}) {
        if (!same_but_for_case(each.text("name", ""), name.empty() ? "time" : name)) continue;
        if (each["value"].value.is_string() && !parse_number(each["value"].text(), '.')) return NAN;
        return each.text("unit", "").empty() ? in_usual_unit(each["value"].number())
                                             : each["value"].number() * microseconds_in(each["unit"]);
    }
    std::vector<double> times;
    if (name.empty() && result["times"].has("runtimes")) {
        for (const auto& each : result["times"]["runtimes"].items()) times.push_back(each.number());
    }
    return times.empty() || !std::ranges::all_of(times, [](double each) { return each > 0; })
               ? NAN
               : in_usual_unit(median(times));
}

}  // namespace

Results read_t4(const JsonPlace& file, const ResultOptions& options) {
    Results results{"T4"};
    const JsonPlace metadata = file.has("metadata") ? file["metadata"] : file;
    const auto usual_us =
        metadata.has("timeunit") ? std::optional(microseconds_in(metadata["timeunit"])) : std::nullopt;
    const auto name_of_entry = &Configuration::value_type::first;
    for (const auto& result : file["results"].items()) {
        EvaluationRecord& evaluation = results.evaluations.emplace_back();
        for (const auto& value : result["configuration"].items())
            evaluation.configuration[value.key] =
                value.value.is_string() ? value.text() : json_text(value.value);
        if (!std::ranges::equal(evaluation.configuration, results.evaluations.front().configuration, {},
                                name_of_entry, name_of_entry))
            result["configuration"].fail("its tunables differ from the first result's",
                                         "give each problem a file");
        evaluation.failure = invalidity_of(result);
        if (evaluation.failure) continue;
        if (const double time_us = time_us_of(result, options.time, usual_us); is_fair_time(time_us)) {
            evaluation.time_us = time_us;
        } else {
            evaluation.failure = Failure{Outcome::unsupported, Phase::prepare, "no time"};
        }
    }
    add_best_evaluation(metadata, metadata.text("kernel_name", ""), results);
    return results;
}

}  // namespace perfcal
