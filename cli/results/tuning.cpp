#include <algorithm>

#include "cli/results/results.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

using engine::TuningResult;
using Winner = TuningResult::Winner;

size_t failure_count(const TuningResult& result) {
    return std::ranges::count_if(
        result.trace, [](const EvaluationRecord& evaluation) { return evaluation.failure.has_value(); });
}

/// The strongest that the search had.
Verification verification_of(const TuningResult& result) {
    Verification strongest = Verification::none;
    for (const auto& evaluation : result.trace) strongest = std::max(strongest, evaluation.verification);
    return strongest;
}

Json failure_json(const Failure& failure) {
    return {{"outcome", failure.outcome}, {"phase", failure.phase}, {"cause", failure.cause}};
}

Json winner_json(const TuningResult& result, const Winner& winner) {
    const auto& [finals, configuration, time_us] = winner;
    Json object{{"config", config_json(configuration)},
                {"time_us", time_us},
                {"sizes", sizes_json(result.record.codelet, finals.sizes)},
                {"default", configuration == result.default_configuration},
                {"default_us", finals.time_us_beside(result.default_configuration, configuration)},
                {"previous_us", finals.time_us_beside(result.record.tuning.at(finals.sizes), configuration)},
                {"speedup", nullptr},
                {"speedup_low", nullptr},
                {"speedup_high", nullptr},
                {"processes", finals.rounds(configuration)}};
    if (const auto speedup = finals.speedup(configuration)) {
        object.update(
            {{"speedup", speedup->factor}, {"speedup_low", speedup->low}, {"speedup_high", speedup->high}});
    }
    return object;
}

Json evaluation_json(const SeriesRecord& record, const EvaluationRecord& evaluation) {
    Json object{{"config", config_json(evaluation.configuration)},
                {"time_us", evaluation.time_us},
                {"sizes", sizes_json(record.codelet, evaluation.sizes)}};
    object.update(series_json(record));
    if (evaluation.time_us) object["verification"] = evaluation.verification;
    object.update(evaluation.failure
                      ? failure_json(*evaluation.failure)
                      : Json{{"outcome", evaluation.time_us ? Outcome::ok : Outcome::unsupported}});
    return object;
}

Json result_json(const TuningResult& result) {
    Json object = series_json(result.record);
    object.update({{"outcome", Outcome::ok},
                   {"configurations", whole_json(result.space_size)},
                   {"evaluations", result.trace.size()},
                   {"failed_trials", failure_count(result)},
                   {"resumed", result.resumed},
                   {"verification", verification_of(result)},
                   {"finals", Json::array()}});
    const auto in_full = [&](const EvaluationRecord& evaluation) {
        Json entry = failure_json(evaluation.failure.value());
        entry.update({{"config", config_json(evaluation.configuration)},
                      {"sizes", sizes_json(result.record.codelet, evaluation.sizes)},
                      {"output", evaluation.failure->output}});
        return entry;
    };
    if (result.lacks_outputs) object[has_no_outputs] = "yes";
    if (result.cause) object.update(in_full(*result.cause));
    std::ranges::transform(result.failures, std::back_inserter(object["failures"] = Json::array()), in_full);
    if (result.default_failure)
        object["default_failure"] = evaluation_json(result.record, *result.default_failure);
    for (const auto& winner : result.winners) object["finals"].push_back(winner_json(result, winner));
    object["ranges"] = result.tuning ? ranges_json(*result.tuning, result.record.codelet) : Json::array();
    return object;
}

std::string describe_evaluation(const EvaluationRecord& evaluation, const CodeletInfo& codelet) {
    return describe_failure(evaluation.failure.value(), codelet, evaluation.sizes);
}

void print_winners(const TuningResult& result) {
    Table table({"  sizes", ">default", ">tuned", ">speed-up", "95% interval", ">rounds"});
    bool is_unconfirmed = false;
    for (const auto& [finals, configuration, time_us] : result.winners) {
        const auto default_us = finals.time_us_beside(result.default_configuration, configuration);
        const auto speedup =
            configuration != result.default_configuration ? finals.speedup(configuration) : std::nullopt;
        table.add({"  " + result.record.codelet.describe(finals.sizes),
                   default_us ? format_time(*default_us) : "-", format_time(time_us),
                   speedup ? fmt::format("{:.2f}", speedup->factor) : "-",
                   speedup ? fmt::format("{:.2f} to {:.2f}", speedup->low, speedup->high)
                   : configuration == result.default_configuration ? "the default stays"
                                                                   : "",
                   std::to_string(finals.rounds(configuration))});
        is_unconfirmed |=
            finals.rounds(finals.winner().value_or(configuration)) < 4 && finals.running().size() > 1;
    }
    table.print();
    if (is_unconfirmed)
        print_line("  The finals were too short to show a small gain; give a longer --budget.");
    print_line();
    print_ranges(result.tuning.value(), result.record.codelet, result.default_configuration);
}

void print_result(const TuningResult& result) {
    const SeriesRecord& record = result.record;
    print_line(
        fmt::format("{}: {} among {:.6g} configurations{}{}", series_label(record),
                    counted(result.trace.size(), "evaluation"), result.space_size,
                    failure_count(result) > 0 ? fmt::format("; {} failed", failure_count(result)) : "",
                    result.resumed > 0 ? fmt::format("; {} more were stored already", result.resumed) : ""));
    if (result.stopped_by) {
        print_line("  STOPPED by " + describe_evaluation(*result.stopped_by, record.codelet));
    } else if (const auto& commonest = result.commonest_failure) {
        if (result.cause) print_line("  FAILED: no configuration works.");
        const std::string example = describe(commonest->configuration);
        print_line(result.commonest_count == 1
                       ? fmt::format("  {} failed:", example)
                       : fmt::format("  {} configurations failed in the same way, such as {}:",
                                     result.commonest_count, example));
        print_line("    " + describe_evaluation(*commonest, record.codelet));
    }
    if (result.default_failure && !result.cause)
        print_line("  The default fails: " + describe_evaluation(*result.default_failure, record.codelet));
    if (const std::string how = without_reference(verification_of(result), record); !how.empty())
        print_line(fmt::format("  Verification: {}.", how));
    if (!result.winners.empty()) {
        print_winners(result);
    } else if (!result.cause) {
        print_line(
            "  There was no time for the finals, so nothing has changed. The same command resumes the "
            "search.");
    }
    if (result.had_few_evaluations && !result.winners.empty())
        print_line(
            "  Very few configurations fitted in the budget; run the same command again, or give a longer "
            "--budget.");
    print_line();
}

}  // namespace

Json tuning_json(const engine::Tunings& tunings) {
    Json object{
        {"best", nullptr}, {"trace", Json::array()}, {"results", Json::array()}, {"not_run", Json::array()}};
    const auto add_not_run = [&](const SeriesRecord& record, const char* reason) {
        object["not_run"].emplace_back(series_json(record))["reason"] = reason;
    };
    for (const auto& record : tunings.untuned) add_not_run(record, "no time was left");
    std::pair<double, double> best_rank{INFINITY, INFINITY};
    for (const auto& result : tunings.results) {
        object["results"].push_back(result_json(result));
        for (const auto& evaluation : result.trace)
            object["trace"].push_back(evaluation_json(result.record, evaluation));
        if (result.winners.empty() && !result.cause)
            add_not_run(result.record, "no time was left for the finals");
        if (result.winners.empty()) continue;
        const std::pair rank{-volume(result.winners.back().finals.sizes), result.winners.back().time_us};
        if (rank >= best_rank) continue;
        best_rank = rank;
        object["best"] = winner_json(result, result.winners.back());
        object["best"].update(series_json(result.record));
    }
    return object;
}

void print_tuning(const engine::Tunings& tunings) {
    std::ranges::for_each(tunings.results, print_result);
    if (tunings.untuned.empty()) return;
    print_line(
        fmt::format("No time was left to tune {} more, such as {}. The same command starts with those.\n",
                    tunings.untuned.size(), series_label(tunings.untuned.front())));
}

}  // namespace perfcal
