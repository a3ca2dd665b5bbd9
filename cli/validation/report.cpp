#include "cli/validation/report.h"

#include "cli/model_text.h"
#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/units.h"

namespace perfcal {
namespace {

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
    row.update(score_json(test.checks));
    row["drift"] = test.drift != Drift::none;
    row["drift_direction"] = test.drift != Drift::none ? Json(test.drift) : Json();
    row["checks"] = Json::array();
    for (const auto& [sizes, predicted, times_us] : test.checks) {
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

}  // namespace

ExitStatus report_validation(const Session& session, const std::vector<ModelTest>& tests, const Gaps& gaps) {
    std::vector<Check> all;
    std::map<std::string, std::vector<Check>> of_device;
    Json results = Json::array();
    Table table({"codelet", "device", "variant", ">sizes", ">median error", ">90th pct", ">in interval",
                 ">shift", ""});
    for (const auto& test : tests) {
        const SeriesRecord& record = test.record();
        results.push_back(test_json(test));
        if (test.series->results.failure && !session.common.json)
            print_line(failure_line(test.series->results));
        if (test.checks.empty()) continue;
        for (auto* list : {&all, &of_device[record.device.id]})
            list->insert(list->end(), test.checks.begin(), test.checks.end());
        table.add(score_row({record.codelet.name, record.device.id, record.variant}, test.checks,
                            test.drift == Drift::none ? "" : fmt::format("DRIFT: {}", name_of(test.drift))));
    }
    Json devices = Json::array();
    for (const auto& [device, checks] : of_device) {
        devices.emplace_back(Json{{"device", device}}).update(score_json(checks));
        table.add(score_row({"(all)", device, ""}, checks, ""));
    }
    const auto steady = static_cast<size_t>(std::ranges::count(tests, Drift::none, &ModelTest::drift));
    Json object = score_json(all);
    object.update({{"drift", steady < tests.size()}, {"devices", devices}, {"results", results}});
    session.describe_in(object);
    if (!session.common.json && !all.empty()) {
        table.print();
        print_line(steady == tests.size()
                       ? "\nNo drift: the models still hold."
                       : fmt::format("\n{} of {} models no longer hold; `{}` renews them.",
                                     tests.size() - steady, tests.size(),
                                     session.common.on_this_database("perfcal calibrate --force")));
    }
    return gaps.finish(object);
}

}  // namespace perfcal
