#include "cli/model_text.h"

#include "cli/terminal/table.h"
#include "core/json.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

constexpr size_t most_listed = 8;

Json contender_json(const Contender& contender) {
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

std::string error_text(const Contender& contender) {
    return contender.error ? percent(contender.error->median) : "-";
}

void print_report(const ModelReport& report, const CodeletInfo& codelet) {
    const Contender& chosen = report.chosen;
    print_line(fmt::format(
        "Model:       {}; {}", name_of(chosen.family),
        chosen.error ? fmt::format("cross-validated error {} at the median, {} at the 90th percentile",
                                   percent(chosen.error->median), percent(chosen.error->p90))
                     : "too few sizes to tell its error"));
    print_line(fmt::format("Formula:     time_us = {}", chosen.formula));

    std::vector<std::string> others;
    for (const auto& each : report.contenders) {
        if (each.family != chosen.family)
            others.push_back(fmt::format("{} {}", name_of(each.family), error_text(each)));
    }
    if (!others.empty()) print_line("Not chosen:  " + join(others, ", "));

    std::vector<std::string> breakpoints;
    for (const auto& [below, above, factor] : report.breakpoints) {
        breakpoints.push_back(fmt::format("{}={:.0f}..{:.0f} (x{:.2f})", join(codelet.size_names(), "*"),
                                          below, above, factor));
    }
    print_line("Breakpoints: " + (breakpoints.empty() ? "none" : join(breakpoints, "; ")));

    std::vector<std::string> outliers;
    for (const auto& sizes : report.outliers) outliers.push_back(codelet.describe(sizes));
    if (!outliers.empty()) print_line("Outliers:    " + some_of(outliers, most_listed, "; "));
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

void print_fitted(const std::vector<FittedModel>& models) {
    Table table({"codelet", "device", "variant", "clock", "cache", ">sizes", "model", ">median error"});
    for (const auto& [record, clock, cache, points, report] : models) {
        table.add({record.codelet.name, record.device.id, record.variant, std::string(name_of(clock)),
                   std::string(name_of(cache)), std::to_string(points),
                   std::string(name_of(report.chosen.family)), error_text(report.chosen)});
    }
    table.print();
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
