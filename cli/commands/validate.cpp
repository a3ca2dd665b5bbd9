#include <set>

#include "cli/results/results.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

using engine::ModelTest;

Json score_json(const std::vector<Check>& checks) {
    if (checks.empty())
        return {{"measured_sizes", 0},
                {"median_error", nullptr},
                {"p90_error", nullptr},
                {"coverage", nullptr},
                {"shift", nullptr}};
    const auto [error, coverage, shift] = score(checks);
    return {{"measured_sizes", checks.size()},
            {"median_error", error.median},
            {"p90_error", error.p90},
            {"coverage", coverage},
            {"shift", shift}};
}

Json test_json(const ModelTest& test) {
    Json row = outcome_json(test.series->results);
    row.update(score_json(test.validation.checks));
    const Drift drift = test.validation.drift;
    row["validity"] = test.validation.validity;
    row["drift"] = drift != Drift::none;
    row["drift_direction"] = drift != Drift::none ? Json(drift) : Json();
    row["checks"] = Json::array();
    for (const auto& [sizes, predicted, times_us, is_disturbed] : test.validation.checks) {
        Json& check = row["checks"].emplace_back(estimate_json(predicted));
        check.update({{"sizes", sizes_json(test.record().codelet, sizes)}, {"measured_us", times_us}});
    }
    return row;
}

std::vector<std::string> score_row(std::vector<std::string> row, const std::vector<Check>& checks,
                                   const std::string& verdict) {
    const auto [error, coverage, shift] = score(checks);
    row.insert(row.end(), {std::to_string(checks.size()), percent(error.median), percent(error.p90),
                           fmt::format("{:.0f}%", 100 * coverage), signed_percent(shift), verdict});
    return row;
}

std::string remark_on(const Validation& validation) {
    if (validation.validity == Validity::holds) return "";
    if (validation.validity == Validity::drift) return fmt::format("DRIFT: {}", name_of(validation.drift));
    return replace_all(std::string(name_of(validation.validity)), "_", " ");
}

/// It says that the models hold only if every one that was asked for has been shown to.
std::string conclusion(const CommonOptions& common, const std::vector<ModelTest>& tests, const Gaps& gaps,
                       bool do_all_hold) {
    if (do_all_hold) return "No drift: the models still hold.";
    std::set<std::string> codelets;
    size_t refuted = 0;
    size_t holding = 0;
    for (const auto& test : tests) {
        holding += test.holds() ? 1 : 0;
        if (!test.validation.refutes()) continue;
        ++refuted;
        codelets.insert(test.record().codelet.name);
    }
    if (refuted == 0)
        return fmt::format("Not every model could be validated; {} passed.", counted(holding, "model"));
    return fmt::format(
        "{} of {} models no longer hold; `{} --force` measures them again.", refuted, tests.size(),
        common.on_this_database(gaps.calibrate_command({codelets.begin(), codelets.end()}, {})));
}

}  // namespace

ExitStatus run_validate(const CommonOptions& common, const CalibrateOptions& options, int points) {
    Measuring measurer(common, options);
    const engine::ValidationRun run = engine::validate(options, points, measurer.context);
    const std::vector<ModelTest>& tests = run.tests;
    std::vector<Check> all;
    std::map<std::string, std::vector<Check>> of_device;
    Json results = Json::array();
    Table table({"codelet", "device", "variant", ">sizes", ">median error", ">90th pct", ">in interval",
                 ">shift", ""});
    for (const auto& test : tests) {
        const SeriesRecord& record = test.record();
        results.push_back(test_json(test));
        if (test.series->results.failure && !common.json) print_line(failure_line(test.series->results));
        const std::vector<Check>& checks = test.validation.checks;
        if (checks.empty()) continue;
        for (auto* list : {&all, &of_device[record.device.id]})
            list->insert(list->end(), checks.begin(), checks.end());
        table.add(score_row({record.codelet.name, record.device.id, record.variant}, checks,
                            remark_on(test.validation)));
    }
    Json devices = Json::array();
    for (const auto& [device, checks] : of_device) {
        devices.emplace_back(Json{{"device", device}}).update(score_json(checks));
        table.add(score_row({"(all)", device, ""}, checks, ""));
    }
    const bool drifts = std::ranges::any_of(
        tests, [](const ModelTest& test) { return test.validation.drift != Drift::none; });
    const bool do_all_hold = run.exit_status == ExitStatus::ok;
    Json object = score_json(all);
    object.update({{"holds", do_all_hold}, {"drift", drifts}, {"devices", devices}, {"results", results}});
    object.update(run_json(run, options));
    if (!common.json && !tests.empty()) {
        if (!all.empty()) table.print();
        print_line((all.empty() ? "" : "\n") + conclusion(common, tests, run.gaps, do_all_hold));
    }
    return worse(finish_with_gaps(common, run.gaps, object), run.exit_status);
}

}  // namespace perfcal
