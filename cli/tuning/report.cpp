#include "cli/tuning/report.h"

#include <algorithm>

#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

/// What the tuning serves at one size of the finals.
struct Standing {
    const tune::Finals& finals;
    Configuration configuration;
    double time_us;
};

/// From the smallest size. If some were pinned, only those.
std::vector<Standing> standings_of(const Tuner& tuner) {
    const auto tuning = tuner.tuning();
    const bool has_pins = std::ranges::any_of(tuner.finals(), &tune::Finals::is_pinned);
    std::vector<Standing> all;
    for (const auto& finals : tuner.finals()) {
        if (!tuning || (has_pins && !finals.is_pinned)) continue;
        const Configuration& served = tuning->at(finals.sizes);
        if (const auto time_us = finals.time_us(served)) all.push_back({finals, served, *time_us});
    }
    return all;
}

size_t failure_count(const Tuner& tuner) {
    return std::ranges::count_if(
        tuner.trace, [](const EvaluationRecord& evaluation) { return evaluation.failure.has_value(); });
}

/// Why it has no winner; nothing if it has one, or if time ran out first.
std::optional<EvaluationRecord> downfall(const Tuner& tuner) {
    if (!standings_of(tuner).empty()) return std::nullopt;
    if (tuner.obstacle)
        return EvaluationRecord{.sizes = tuner.obstacle->sizes, .failure = tuner.obstacle->failure};
    const EvaluationRecord* commonest = tuner.history().commonest_failure().first;
    return commonest != nullptr && !tuner.has_survivors() ? std::optional(*commonest) : std::nullopt;
}

Json failure_json(const Failure& failure) {
    return {{"outcome", failure.outcome}, {"phase", failure.phase}, {"cause", failure.cause}};
}

Json standing_json(const Tuner& tuner, const Standing& standing) {
    const auto& [finals, configuration, time_us] = standing;
    Json object{{"config", config_json(configuration)},
                {"time_us", time_us},
                {"sizes", sizes_json(tuner.record().codelet, finals.sizes)},
                {"default", configuration == tuner.baseline()},
                {"default_us", finals.time_us(tuner.baseline())},
                {"previous_us", finals.time_us(tuner.record().tuning.at(finals.sizes))},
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
    object.update(evaluation.failure
                      ? failure_json(*evaluation.failure)
                      : Json{{"outcome", evaluation.time_us ? Outcome::ok : Outcome::unsupported}});
    return object;
}

Json result_json(const Tuner& tuner) {
    Json object = series_json(tuner.record());
    const auto cause = downfall(tuner);
    object.update({{"outcome", Outcome::ok},
                   {"configurations", whole_json(tuner.space_size)},
                   {"evaluations", tuner.trace.size()},
                   {"failed_trials", failure_count(tuner)},
                   {"resumed", tuner.resumed},
                   {"finals", Json::array()}});
    if (cause) object.update(failure_json(cause->failure.value()));
    if (const auto* failed =
            tuner.history().failure_of(tuner.baseline(), tuner.record().codelet.largest_sizes()))
        object["default_failure"] = evaluation_json(tuner.record(), *failed);
    for (const auto& standing : standings_of(tuner))
        object["finals"].push_back(standing_json(tuner, standing));
    const auto tuning = tuner.tuning();
    object["ranges"] = tuning ? ranges_json(*tuning, tuner.record().codelet) : Json::array();
    return object;
}

std::string describe_evaluation(const EvaluationRecord& evaluation, const CodeletInfo& codelet) {
    return describe_failure(evaluation.failure.value(), codelet, evaluation.sizes);
}

void print_standings(const Tuner& tuner, const std::vector<Standing>& standings) {
    Table table({"  sizes", ">default", ">tuned", ">speed-up", "95% interval", ">processes"});
    bool is_unconfirmed = false;
    for (const auto& [finals, configuration, time_us] : standings) {
        const auto default_us = finals.time_us(tuner.baseline());
        const auto speedup = configuration != tuner.baseline() ? finals.speedup(configuration) : std::nullopt;
        table.add({"  " + tuner.record().codelet.describe(finals.sizes),
                   default_us ? format_time(*default_us) : "-", format_time(time_us),
                   speedup ? fmt::format("{:.2f}", speedup->factor) : "-",
                   speedup ? fmt::format("{:.2f} to {:.2f}", speedup->low, speedup->high)
                   : configuration == tuner.baseline() ? "the default stays"
                                                       : "",
                   std::to_string(finals.rounds(configuration))});
        is_unconfirmed |=
            finals.rounds(finals.winner().value_or(configuration)) < 4 && finals.running().size() > 1;
    }
    table.print();
    if (is_unconfirmed)
        print_line("  The finals were too short to show a small gain; give a longer --budget.");
    print_line();
    print_ranges(tuner.tuning().value(), tuner.record().codelet, tuner.baseline());
}

void print_tuner(const Tuner& tuner) {
    const SeriesRecord& record = tuner.record();
    print_line(
        fmt::format("{}: {} among {:.6g} configurations{}{}", series_label(record),
                    counted(tuner.trace.size(), "evaluation"), tuner.space_size,
                    failure_count(tuner) > 0 ? fmt::format("; {} failed", failure_count(tuner)) : "",
                    tuner.resumed > 0 ? fmt::format("; {} more were stored already", tuner.resumed) : ""));
    const auto [commonest, count] = tuner.history().commonest_failure();
    if (tuner.obstacle) {
        print_line("  STOPPED by " +
                   describe_evaluation({.sizes = tuner.obstacle->sizes, .failure = tuner.obstacle->failure},
                                       record.codelet));
    } else if (commonest != nullptr) {
        print_line(fmt::format("  {} commonest failure, of {}, such as {}:\n    {}",
                               downfall(tuner) ? "FAILED: no configuration works. The" : "The", count,
                               describe(commonest->configuration),
                               describe_evaluation(*commonest, record.codelet)));
    }
    if (const EvaluationRecord* failed =
            tuner.history().failure_of(tuner.baseline(), record.codelet.largest_sizes());
        failed != nullptr && !downfall(tuner)) {
        print_line("  The default fails: " + describe_evaluation(*failed, record.codelet));
    }
    if (const auto standings = standings_of(tuner); !standings.empty()) {
        print_standings(tuner, standings);
    } else if (!downfall(tuner)) {
        print_line(
            "  There was no time for the finals, so nothing has changed. The same command goes on from "
            "here.");
    }
    if (tuner.is_thin && !standings_of(tuner).empty())
        print_line(
            "  There was time to try very few; the same command goes on, and a longer --budget goes "
            "further.");
    print_line();
}

}  // namespace

Json tuning_json(const Workshop& workshop) {
    Json object{
        {"best", nullptr}, {"trace", Json::array()}, {"results", Json::array()}, {"not_run", Json::array()}};
    const auto add_not_run = [&](const SeriesRecord& record, const char* reason) {
        object["not_run"].emplace_back(series_json(record))["reason"] = reason;
    };
    for (const auto& record : workshop.untuned()) add_not_run(record, "no time was left");
    std::pair<double, double> best_rank{INFINITY, INFINITY};
    for (const auto& tuner : workshop.tuners()) {
        object["results"].push_back(result_json(tuner));
        for (const auto& evaluation : tuner.trace)
            object["trace"].push_back(evaluation_json(tuner.record(), evaluation));
        const auto standings = standings_of(tuner);
        if (standings.empty() && !downfall(tuner))
            add_not_run(tuner.record(), "no time was left for the finals");
        if (standings.empty()) continue;
        const std::pair rank{-volume(standings.back().finals.sizes), standings.back().time_us};
        if (rank >= best_rank) continue;
        best_rank = rank;
        object["best"] = standing_json(tuner, standings.back());
        object["best"].update(series_json(tuner.record()));
    }
    return object;
}

void print_tuning(const Workshop& workshop) {
    std::ranges::for_each(workshop.tuners(), print_tuner);
    if (workshop.untuned().empty()) return;
    print_line(
        fmt::format("No time was left to tune {} more, such as {}. The same command takes them first.\n",
                    workshop.untuned().size(), series_label(workshop.untuned().front())));
}

ExitStatus tuning_status(const Workshop& workshop) {
    ExitStatus status = workshop.untuned().empty() ? ExitStatus::ok : ExitStatus::incomplete;
    for (const auto& tuner : workshop.tuners()) {
        if (const auto cause = downfall(tuner); cause && is_fault(cause->failure.value().outcome))
            return ExitStatus::finding;
        if (standings_of(tuner).empty() || tuner.obstacle) status = ExitStatus::incomplete;
    }
    return status;
}

}  // namespace perfcal
