#include "report/model_text.h"

#include "core/json.h"
#include "core/units.h"

namespace perfcal {
namespace {

Json contender_json(const FamilyFit& contender) {
    const auto& error = contender.error;
    return {{"family", contender.family},
            {"formula", contender.formula},
            {"median_error", error ? Json(error->median) : Json()},
            {"p90_error", error ? Json(error->p90) : Json()}};
}

}  // namespace

Rates rates_at(const CodeletInfo& codelet, const Sizes& sizes, double time_us) {
    return {codelet.bytes_at(sizes) / time_us / 1e3, codelet.flops_at(sizes) / time_us / 1e3};
}

Rate::Rate(const CodeletInfo& codelet) : codelet_(codelet) {
    constexpr double compute_bound_flops_per_byte = 4;
    const Sizes top = codelet.largest_sizes();
    counts_flops_ = codelet.flops_at(top) > compute_bound_flops_per_byte * codelet.bytes_at(top);
}

double Rate::at(const Sizes& sizes, double time_us) const {
    const Rates rates = rates_at(codelet_, sizes, time_us);
    return counts_flops_ ? rates.gflop_per_s : rates.gb_per_s;
}

std::string Rate::describe(const Sizes& sizes, double time_us) const {
    return is_known() ? fmt::format("{} {}", format_number(at(sizes, time_us)), unit()) : "";
}

std::string describe(const Conditions& conditions) {
    return fmt::format("Times on the {} clock ({}), {} cache.", name_of(conditions.clock),
                       conditions.clock == Clock::host ? "launch included" : "no launch",
                       name_of(conditions.cache));
}

std::vector<std::string> doubt_names(uint8_t tags) {
    std::vector<std::string> all;
    for (const auto& [name, clause] : describe_tags(tags)) all.push_back(name);
    return all;
}

std::string error_text(const FamilyFit& contender) {
    return contender.error ? percent(contender.error->median) : "-";
}

Json report_json(const ModelReport& report, const CodeletInfo& codelet) {
    Json object = contender_json(report.chosen);
    object.update(
        {{"breakpoints", Json::array()}, {"outliers", Json::array()}, {"contenders", Json::array()}});
    for (const auto& [below, above, factor] : report.breakpoints) {
        object["breakpoints"].push_back({{"below", below}, {"above", above}, {"factor", factor}});
    }
    for (const auto& sizes : report.outliers) object["outliers"].push_back(sizes_json(codelet, sizes));
    for (const auto& each : report.contenders) object["contenders"].push_back(contender_json(each));
    return object;
}

Json energy_json(const std::optional<Energy>& energy) {
    return energy ? Json{{"energy_j", energy->joules},
                         {"energy_low_j", energy->low},
                         {"energy_high_j", energy->high}}
                  : Json::object();
}

std::string energy_text(const std::optional<Energy>& energy) {
    if (!energy) return "";
    const double joules = energy->joules;
    if (joules >= 1) return format_number(joules) + " J";
    return joules >= 1e-3 ? format_number(joules * 1e3) + " mJ" : format_number(joules * 1e6) + " uJ";
}

Json estimate_json(const Estimate& estimate) {
    return {{"time_us", estimate.time_us},
            {"low_us", estimate.low_us},
            {"high_us", estimate.high_us},
            {"basis", estimate.basis}};
}

Json fitted_json(const std::vector<FittedModel>& models) {
    Json rows = Json::array();
    for (const auto& [record, clock, cache, points, report] : models) {
        rows.emplace_back(series_json(record))
            .update({{"clock", clock}, {"cache", cache}, {"measured_sizes", points}});
        rows.back().update(report_json(report, record.codelet));
    }
    return rows;
}

}  // namespace perfcal
