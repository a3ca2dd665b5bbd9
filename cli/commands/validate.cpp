#include <set>

#include "cli/calibration/runner.h"
#include "cli/lookup.h"
#include "cli/model_text.h"
#include "cli/qualification/repeat.h"
#include "cli/query.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/machine.h"
#include "core/text.h"
#include "models/validation.h"

namespace perfcal {
namespace {

/// One model under test.
struct Trial {
    const VariantModel* model = nullptr;
    const Series* series = nullptr;
    std::vector<Check> checks;
    std::vector<Sizes> anchors;  ///< measured again beside the fresh sizes, and not scored
    Drift drift = Drift::none;

    const SeriesRecord& record() const { return model->pool.record(); }
};

std::set<std::string> names_asked_for(const std::vector<std::string>& words, const CodeletFinder& finder) {
    std::set<std::string> asked;
    for (const auto& word : words) {
        if (word != all_transfers) asked.insert(finder.name_of(word));
    }
    return asked;
}

/// The served models that were measured here, and that the command asks about.
std::vector<Trial> find_trials(const Snapshot& snapshot, const CalibrateOptions& options,
                               const std::set<std::string>& asked) {
    const bool wants_transfers = std::ranges::count(options.codelets, all_transfers) != 0;
    std::vector<Trial> trials;
    for (const auto& model : snapshot.models()) {
        const std::string& name = model.codelet().name;
        const bool is_asked =
            options.codelets.empty() || asked.contains(name) || (wants_transfers && is_transfer_name(name));
        if (!is_asked || !is_wanted(options.devices, model.device()) || model.is_imported()) continue;
        for (const auto& variant : model.variants) {
            if (variant.pool.series.front()->host == host_name()) trials.push_back({&variant});
        }
    }
    return trials;
}

/// What to run for the trials: the manifests that were named, and for the rest those that still exist.
std::vector<std::string> codelets_to_run(const std::vector<Trial>& trials, const CalibrateOptions& options,
                                         const CodeletFinder& finder) {
    std::set<std::string> words;
    for (const auto& trial : trials) {
        const std::string& name = trial.record().codelet.name;
        const auto named = std::ranges::find_if(options.codelets, [&](const auto& word) {
            return word != all_transfers && word != name && finder.name_of(word) == name;
        });
        if (named != options.codelets.end()) {
            words.insert(*named);
        } else if (std::filesystem::exists(trial.record().manifest)) {
            words.insert(trial.record().manifest);
        } else if (is_transfer_name(name) || finder.built_ins().contains(name)) {
            words.insert(name);
        }
    }
    return {words.begin(), words.end()};
}

/// Keeps the series that have a model, each with fresh sizes in place of its ladder.
void plan_trials(std::deque<Series>& all, std::vector<Trial>& trials, int points, uint32_t seed) {
    std::mt19937_64 random(seed);
    for (Series& series : std::exchange(all, {})) {
        SeriesRecord& record = series.results.record;
        const auto trial = std::ranges::find_if(trials, [&](const Trial& each) {
            return series_label(each.record()) == series_label(record) &&
                   each.record().codelet.size_names() == record.codelet.size_names();
        });
        if (trial == trials.end() || series.implied_up_to) continue;
        adopt_configuration(series, trial->record());
        series.plan.extent = Sweep::Extent::revisits;
        std::vector<Sizes>& rungs = series.plan.rungs;
        rungs = fresh_sizes(trial->model->table, record.codelet.sizes, points, random);
        // Where every size has been measured, those are all that can be tested.
        if (rungs.empty()) {
            for (const auto& point : trial->model->pool.points().all) rungs.push_back(point.sizes);
        } else {
            trial->anchors = anchor_sizes(trial->model->table);
            rungs.insert(rungs.end(), trial->anchors.begin(), trial->anchors.end());
        }
        trial->series = &all.emplace_back(std::move(series));
    }
}

void judge(Trial& trial, size_t trial_count) {
    if (trial.series == nullptr) return;
    std::vector<Check> anchors;
    for (const auto* time : trial.model->pool.times_of(trial.series->results)) {
        auto& checks = std::ranges::count(trial.anchors, time->sizes) != 0 ? anchors : trial.checks;
        const auto check = std::ranges::find(checks, time->sizes, &Check::sizes);
        (check != checks.end()
             ? *check
             : checks.emplace_back(Check{time->sizes, trial.model->table.predict(time->sizes)}))
            .times_us.push_back(time->summary.median_us);
    }
    trial.drift = drift_of(trial.checks, anchors, trial_count);
}

Json score_json(const std::vector<Check>& checks) {
    if (checks.empty()) return {{"points", 0}};
    const auto [error, coverage, shift] = score(checks);
    return {{"points", checks.size()},
            {"median_error", error.median},
            {"p90_error", error.p90},
            {"coverage", coverage},
            {"shift", shift}};
}

Json trial_json(const Trial& trial) {
    Json row = outcome_json(trial.series->results);
    row.update(score_json(trial.checks));
    row["drift"] = trial.drift;
    row["checks"] = Json::array();
    for (const auto& [sizes, predicted, times_us] : trial.checks) {
        Json& check = row["checks"].emplace_back(estimate_json(predicted));
        check.update({{"sizes", sizes_json(trial.record().codelet, sizes)}, {"measured_us", times_us}});
    }
    return row;
}

std::vector<std::string> score_row(std::vector<std::string> row, const std::vector<Check>& checks,
                                   const std::string& verdict) {
    const auto [error, coverage, shift] = score(checks);
    row.insert(row.end(),
               {std::to_string(checks.size()), percent(error.median), percent(error.p90),
                fmt::format("{:.0f}%", 100 * coverage), fmt::format("{:+.1f}%", 100 * shift), verdict});
    return row;
}

/// Of the trials that ran.
void report(const Session& session, const std::vector<Trial>& trials, const Json& missing) {
    std::vector<Check> all;
    std::map<std::string, std::vector<Check>> of_device;
    Json results = Json::array();
    Table table({"codelet", "device", "variant", ">sizes", ">median error", ">90th pct", ">in interval",
                 ">shift", ""});
    for (const auto& trial : trials) {
        const SeriesRecord& record = trial.record();
        results.push_back(trial_json(trial));
        if (trial.series->results.failure && !session.common.json)
            print_line(failure_line(trial.series->results));
        if (trial.checks.empty()) continue;
        for (auto* list : {&all, &of_device[record.device.id]})
            list->insert(list->end(), trial.checks.begin(), trial.checks.end());
        table.add(
            score_row({record.codelet.name, record.device.id, record.variant}, trial.checks,
                      trial.drift == Drift::none ? "" : fmt::format("DRIFT: {}", name_of(trial.drift))));
    }
    Json devices = Json::object();
    for (const auto& [device, checks] : of_device) {
        devices[device] = score_json(checks);
        table.add(score_row({"(all)", device, ""}, checks, ""));
    }
    const auto steady = static_cast<size_t>(std::ranges::count(trials, Drift::none, &Trial::drift));
    if (session.common.json) {
        Json object = score_json(all);
        object.update({{"drift", steady < trials.size()},
                       {"devices", devices},
                       {"results", results},
                       {"missing", missing},
                       {"interrupted", session.was_interrupted},
                       {"seed", session.seed}});
        return print_json(object);
    }
    table.print();
    if (all.empty()) return;
    print_line(steady == trials.size()
                   ? "\nNo drift: the models still hold."
                   : fmt::format("\n{} of {} models no longer hold; `perfcal calibrate --force` renews them.",
                                 trials.size() - steady, trials.size()));
}

/// What was asked for and was not tested, each with the reason.
Json list_missing(const std::vector<Trial>& trials, const std::set<std::string>& asked,
                  const CalibrateOptions& options) {
    Json missing = Json::array();
    const auto add = [&](const std::string& codelet, const std::string& device, const std::string& reason) {
        warn(fmt::format("{}{}: not validated: {}", codelet.empty() ? "codelets" : codelet,
                         device.empty() ? "" : " on " + device, reason));
        missing.push_back({{"codelet", codelet}, {"device", device}, {"reason", reason}});
    };
    const auto or_any = [](auto words) { return words.empty() ? decltype(words){""} : words; };
    for (const auto& name : or_any(asked)) {
        for (const auto& word : or_any(options.devices)) {
            const bool has_model = std::ranges::any_of(trials, [&](const Trial& each) {
                return (name.empty() || each.record().codelet.name == name) &&
                       (word.empty() || means_device(word, each.record().device));
            });
            if (!has_model)
                add(name, word, "no served model was measured on this machine; run `perfcal calibrate`");
        }
    }
    for (const auto& trial : trials) {
        if (trial.series != nullptr && !trial.series->is_untried()) continue;
        add(trial.record().codelet.name, trial.record().device.id,
            trial.series != nullptr ? "the run was interrupted"
                                    : fmt::format("the device, the manifest or the variant '{}' is gone",
                                                  trial.record().variant));
    }
    return missing;
}

}  // namespace

ExitStatus run_validate(const CommonOptions& common, const CalibrateOptions& options, int points) {
    CalibrateOptions narrowed = options;
    Session session(common, narrowed);
    Database stored = Database::open_for_reading(common.database_path());
    check_device_words(options.devices, stored);
    const CodeletFinder finder(stored);
    const Snapshot snapshot(stored, {.cache = options.caches.front(), .prefer_loaded = options.loaded});
    const std::set<std::string> asked = names_asked_for(options.codelets, finder);
    std::vector<Trial> trials = find_trials(snapshot, options, asked);
    for (const auto& trial : trials) warn_about(*trial.model);

    narrowed.codelets = codelets_to_run(trials, options, finder);
    std::set<std::string> devices;
    for (const auto& trial : trials) devices.insert(trial.record().device.id);
    narrowed.devices = {devices.begin(), devices.end()};
    std::optional<Selection> selection;
    if (!narrowed.codelets.empty()) {
        session.measure(selection.emplace(narrowed, stored),
                        Runner::workflow(session, RunKind::validation, [&](std::deque<Series>& all) {
                            plan_trials(all, trials, points, session.seed);
                        }));
    }
    for (auto& trial : trials) judge(trial, trials.size());
    const Json missing = list_missing(trials, asked, options);
    std::erase_if(trials,
                  [](const Trial& trial) { return trial.series == nullptr || trial.series->is_untried(); });
    report(session, trials, missing);

    if (std::ranges::any_of(trials, [](const Trial& trial) { return trial.drift != Drift::none; }))
        return ExitStatus::finding;
    const ExitStatus status = session.exit_status();
    return status == ExitStatus::ok && !missing.empty() ? ExitStatus::incomplete : status;
}

}  // namespace perfcal
