#include <algorithm>

#include "cli/tuning/report.h"
#include "core/json.h"
#include "core/units.h"
#include "engine/search/replay.h"
#include "formats/space_file.h"
#include "serve/model_store.h"

namespace perfcal {
namespace {

constexpr double share_for_models = 0.2;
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
        print_line(fmt::format(
            "The best of {} evaluations among {} configurations was number {}, with {} (seed {}):\n  {}",
            trace.size(), recording.times_us.size(), best - trace.begin() + 1, format_time(*time_us), seed,
            describe(replay.space().configuration_of(best->candidate))));
    }
    if (best->time) return ExitStatus::ok;
    warn(fmt::format("all {} evaluations failed: {} gives them no positive time", trace.size(),
                     options.replay.string()));
    return ExitStatus::finding;
}

/// Throws `Error` if the devices have variants, and none of them can be tuned.
void keep_tunable(std::deque<Series>& all, const TuneOptions& options) {
    const bool names_a_copy =
        std::ranges::any_of(all, [](const Series& series) { return !series.implied_up_to; });
    std::erase_if(all, [](const Series& series) { return series.variant == nullptr; });
    if (all.empty() && names_a_copy) throw Error("a transfer has nothing to tune; name a codelet");
    if (all.empty()) return;
    const std::string first = series_label(all.front().record());
    std::erase_if(all, [&](const Series& series) {
        return !is_tunable(series) ||
               (!options.variant.empty() && series.record().variant != options.variant);
    });
    if (!all.empty()) return;
    if (!options.variant.empty())
        throw Error("no variant named '{}' has tunables on these devices; see `perfcal codelets --json`",
                    options.variant);
    throw Error(
        "{} has nothing to tune; give a variant that has a source `tunables = {{ BLOCK = [256, 128] }}`",
        first);
}

}  // namespace

ExitStatus run_tune(const CommonOptions& common, const CalibrateOptions& measuring,
                    const TuneOptions& options) {
    if (!options.replay.empty()) return replay(common, measuring, options);
    if (measuring.codelets.empty())
        throw Error("name a codelet, or give --replay a file; see `perfcal tune --help`");
    Session session(common, measuring);
    Database stored = Database::open_for_reading(common.database_path());
    const Selection selection(measuring, stored);
    Workshop workshop(session, options);
    const auto adjust = [&](std::deque<Series>& all) {
        keep_tunable(all, options);
        workshop.check(all);
    };
    const auto run = [&](const Workbench& bench) {
        const double for_models = share_for_models * measuring.budget_s;
        workshop.tune(bench, measuring.budget_s - for_models - session.seconds());
        workshop.drop_untuned();
        workshop.model(bench, options.is_unbounded()
                                  ? for_models
                                  : std::min(for_models, measuring.budget_s - session.seconds()));
    };
    session.measure(selection, {RunKind::tuning, adjust, run});
    if (session.database) fit_run(*session.database, session.run_id, session.inventory.topology.cores);
    if (workshop.tuners().empty() && session.exit_status() == ExitStatus::ok) {
        warn("nothing was tuned: what was asked for has no variant on these devices");
    }

    if (common.json) {
        Json object = tuning_json(workshop);
        object["strategy"] = options.strategy;
        session.describe_in(object);
        print_json(object);
    } else if (!workshop.tuners().empty()) {
        print_tuning(workshop);
        print_line(session.was_interrupted
                       ? "Interrupted. Every evaluation is kept, and the same command goes on from here."
                       : fmt::format("Took {:.1f} s. Stored in {}{}", session.seconds(),
                                     session.database_path.string(),
                                     session.series.empty() || session.exit_status() != ExitStatus::ok
                                         ? "."
                                         : "; `predict` and `export header` give the parameters."));
    }
    return worse(session.exit_status(), tuning_status(workshop));
}

}  // namespace perfcal
