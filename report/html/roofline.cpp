// Each device's codelets by their arithmetic intensity, under the best rates that it reached.

#include "core/transfer.h"
#include "core/units.h"
#include "report/html/page.h"
#include "report/model_text.h"

namespace perfcal::html {
namespace {

/// A codelet at the largest size measured, which the caches are least likely to hold.
struct Position {
    const Curve* curve = nullptr;
    Rates rates;

    double intensity() const { return rates.gflop_per_s / rates.gb_per_s; }
};

using Positions = std::map<std::string, Position>;  // each codelet's fastest variant

Markup draw_roofline(const std::string& device, const Positions& positions, Style style) {
    Chart chart{"The roofline of " + device, {"flops per byte", Unit::number}, {"", Unit::number}};
    Layer& layer = chart.add(style);
    Rates roof;
    for (const auto& [name, position] : positions) {
        const auto& [curve, rates] = position;
        roof = {std::max(roof.gb_per_s, rates.gb_per_s), std::max(roof.gflop_per_s, rates.gflop_per_s)};
        if (rates.gflop_per_s <= 0) continue;
        layer.marks.push_back(
            {.x = position.intensity(),
             .y = rates.gflop_per_s,
             .tip = fmt::format("{}\n{}\n{} GFlop/s, {} GB/s", series_label(*curve->record),
                                curve->record->codelet.describe(curve->points.back().sizes),
                                format_number(rates.gflop_per_s), format_number(rates.gb_per_s)),
             .label = name});
    }
    if (layer.marks.empty()) return {};
    const auto [least, greatest] = std::ranges::minmax(layer.marks, {}, &Mark::x);
    const double ridge = roof.gflop_per_s / roof.gb_per_s;
    const double start = std::min(least.x, ridge) / 2;
    layer.line = {{start, start * roof.gb_per_s},
                  {ridge, roof.gflop_per_s},
                  {std::max(greatest.x, ridge) * 4, roof.gflop_per_s}};
    chart.y.title = fmt::format("GFlop/s on {}: at best {}, and {} GB/s", device,
                                format_number(roof.gflop_per_s), format_number(roof.gb_per_s));
    return chart.draw();
}

}  // namespace

Markup roofline_section(const PageData& data, Palette& palette) {
    std::map<std::string, Positions> of_device;
    for (const auto& figure : data.figures) {
        for (const auto& curve : figure.curves) {
            const CodeletInfo& codelet = curve.record->codelet;
            const Rates rates = rates_at(codelet, curve.points.back().sizes, curve.points.back().time_us);
            if (is_transfer_name(codelet.name) || !(rates.gb_per_s > 0)) continue;
            Position& best = of_device[curve.record->device.id][codelet.name];
            if (std::tie(rates.gflop_per_s, rates.gb_per_s) >
                std::tie(best.rates.gflop_per_s, best.rates.gb_per_s))
                best = {&curve, rates};
        }
    }
    Markup charts;
    for (const auto& [device, positions] : of_device)
        charts += draw_roofline(device, positions, {palette.colour_of(device)});
    if (charts.is_empty()) return {};
    return note(
               "Each codelet's fastest variant at its largest measured size, by the flops and bytes that its "
               "manifest declares. The roof is the best that these reached, in any precision, and not the "
               "maker's rating.") +
           side_by_side(charts);
}

}  // namespace perfcal::html
