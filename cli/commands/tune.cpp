#include <algorithm>

#include "cli/results/results.h"
#include "core/json.h"
#include "core/units.h"
#include "engine/search/search.h"
#include "formats/space_file.h"
#include "spec/t1.h"

namespace perfcal {
namespace {

constexpr size_t usual_replay = 200;  // evaluations

ExitStatus replay(const CommonOptions& common, const CalibrateOptions& measuring,
                  const TuneOptions& options) {
    const RecordedSpace recording = read_space(options.replay, common.csv);
    const tune::Replay replay(recording);
    const uint32_t seed = measuring.seed.value_or(std::random_device{}());
    const size_t count = options.evaluations.value_or(
        options.strategy == tune::Strategy::exhaustive ? SIZE_MAX : usual_replay);
    const std::vector<tune::Evaluation> trace =
        replay.run(options.strategy, seed, count, options.has_budget ? measuring.budget_s : INFINITY);
    const auto best =
        std::ranges::min_element(trace, {}, [](const auto& each) { return each.time.value_or(INFINITY); });
    const auto entry = [&](const tune::Evaluation& each) {
        return Json{{"config", config_json(replay.space().configuration_of(each.candidate))},
                    {"time_us", each.time}};
    };
    if (common.json) {
        Json object{{"best", best->time ? entry(*best) : Json()},
                    {"trace", Json::array()},
                    {"configurations", recording.times_us.size()},
                    {"strategy", options.strategy},
                    {"seed", seed}};
        std::ranges::transform(trace, std::back_inserter(object["trace"]), entry);
        print_json(object);
    } else if (const auto time_us = best->time) {
        print_line(fmt::format("Tried {} of {} (seed {}). Evaluation {} was the fastest, at {}:\n  {}",
                               trace.size(), counted(recording.times_us.size(), "configuration"), seed,
                               best - trace.begin() + 1, format_time(*time_us),
                               describe(replay.space().configuration_of(best->candidate))));
    }
    if (best->time) return ExitStatus::ok;
    warn(fmt::format("all {} evaluations failed: {} gives them no positive time", trace.size(),
                     options.replay.string()));
    return ExitStatus::finding;
}

/// A T1 file's own budget counts unless a flag gives one.
void adopt_t1_budget(CalibrateOptions& measuring, TuneOptions& options) {
    if (options.has_budget || options.evaluations || measuring.codelets.size() != 1 ||
        !is_t1_file(measuring.codelets[0]) || !std::filesystem::exists(measuring.codelets[0]))
        return;
    const T1Problem problem = read_t1(measuring.codelets[0]);
    options.evaluations = problem.evaluations;
    options.has_budget = problem.seconds.has_value();
    measuring.budget_s = problem.seconds.value_or(measuring.budget_s);
}

}  // namespace

ExitStatus run_tune(const CommonOptions& common, CalibrateOptions measuring, TuneOptions options) {
    if (!options.replay.empty()) return replay(common, measuring, options);
    if (measuring.codelets.empty())
        throw Error("name a codelet, or give --replay a file; see `perfcal tune --help`");
    adopt_t1_budget(measuring, options);
    Measuring measurer(common, measuring);
    const engine::Calibration run = engine::tune(measuring, options, measurer.context);
    if (run.tunings.results.empty() && run.status() == ExitStatus::ok)
        warn("nothing was tuned: these codelets have no variant for these devices; see `perfcal codelets`");

    const ActivityTimes activity_times = take_activity_times();
    if (common.json) {
        Json object = tuning_json(run.tunings);
        if (measuring.prints_timings) object["timings"] = timings_json(activity_times);
        object["strategy"] = options.strategy;
        object.update(run_json(run, measuring));
        print_json(object);
    } else if (!run.tunings.results.empty()) {
        print_tuning(run.tunings);
        const bool is_served = !run.series.empty() && run.status() == ExitStatus::ok;
        print_line(
            run.was_interrupted
                ? "Interrupted. Every evaluation is kept, and the same command resumes the search."
                : fmt::format("Took {:.1f} s. Stored in {}{}", run.seconds, run.database_path.string(),
                              is_served ? "; `predict` and `export header` give the configurations." : "."));
        if (measuring.prints_timings) print_timings(activity_times);
    }
    return worse(run.status(), run.tunings.status());
}

}  // namespace perfcal
