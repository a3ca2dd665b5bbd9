#include "formats/t4_file.h"

#include <algorithm>

#include "core/json.h"
#include "core/statistics.h"

namespace perfcal {
namespace {

using nlohmann::ordered_json;

const char* t4_invalidity_of(const Failure& failure) {
    if (failure.outcome == Outcome::timeout) return "timeout";
    if (failure.outcome == Outcome::wrong_result) return "correctness";
    if (failure.outcome == Outcome::unsupported) return "constraints";
    return failure.phase == Phase::compile ? "compile" : "runtime";
}

ordered_json t4_result(const std::vector<const EvaluationRecord*>& evaluations) {
    ordered_json configuration = ordered_json::object();
    for (const auto& [name, value] : evaluations.front()->configuration) {
        const ordered_json number = ordered_json::parse(value, nullptr, false);
        configuration[name] = number.is_number() ? number : ordered_json(value);
    }
    std::vector<double> times_ms;
    std::optional<Failure> failure;
    Verification verification = Verification::none;
    for (const auto* each : evaluations) {
        if (each->time_us) times_ms.push_back(*each->time_us / 1e3);
        if (each->failure) failure = each->failure;
        verification = std::max(verification, each->verification);
    }
    const auto measurement = [](const char* name, const ordered_json& value, const char* unit) {
        return ordered_json{{"name", name}, {"value", value}, {"unit", unit}};
    };
    return {{"configuration", configuration},
            {"times", {{"runtimes", times_ms}}},
            {"invalidity", failure ? t4_invalidity_of(*failure) : "correct"},
            {"correctness", failure ? 0 : 1},
            {"measurements", failure ? ordered_json::array({measurement("cause", failure->cause, "")})
                                     : ordered_json::array({measurement("time", median(times_ms), "ms"),
                                                            measurement("verification", verification, "")})},
            {"objectives", ordered_json::array({"time"})}};
}

}  // namespace

size_t write_t4(std::ostream& out, const SeriesRecord& record,
                const std::vector<EvaluationRecord>& evaluations) {
    std::map<Configuration, size_t> places;
    std::vector<std::vector<const EvaluationRecord*>> groups;
    for (const auto& each : evaluations) {
        if (!each.time_us && !each.failure) continue;
        if (places.try_emplace(each.configuration, groups.size()).second) groups.emplace_back();
        groups[places.at(each.configuration)].push_back(&each);
    }
    ordered_json file{{"schema_version", "1.0.0"},
                      {"metadata",
                       {{"timeunit", "milliseconds"},
                        {"kernel_name", record.codelet.name},
                        {"device_name", record.device.name},
                        {"device_id", record.device.id},
                        {"problem_size", evaluations.at(0).sizes}}},
                      {"results", ordered_json::array()}};
    std::ranges::transform(groups, std::back_inserter(file["results"]), t4_result);
    out << json_text(file, 1) << '\n';
    return groups.size();
}

}  // namespace perfcal
