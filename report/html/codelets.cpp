// A card for each codelet and each kind of transfer.

#include "core/text.h"
#include "core/transfer.h"
#include "core/units.h"
#include "report/html/page.h"
#include "report/model_text.h"
#include "report/wording.h"

namespace perfcal::html {
namespace {

constexpr size_t most_marks = 300;  // of one curve

/// An import of a codelet has no `flops` or `bytes`, where a calibration of it does.
const CodeletInfo& fullest_info(const Figure& figure) {
    return std::ranges::max_element(figure.curves, {},
                                    [](const Curve& curve) {
                                        return curve.record->codelet.flops.size() +
                                               curve.record->codelet.bytes.size();
                                    })
        ->record->codelet;
}

/// What a card's charts and its table share of each curve.
struct Entry {
    Style style;
    ModelReport report;  ///< empty without a model
};

std::string tip_of(const Curve& curve, const Point& point, const Rate& rate) {
    const SeriesRecord& record = *curve.record;
    std::string tip = fmt::format("{} on {}\n{}\n{}{}{}", record.variant, device_label(record),
                                  record.codelet.describe(point.sizes), format_time(point.time_us),
                                  rate.is_known() ? ", " : "", rate.describe(point.sizes, point.time_us));
    if (curve.model != nullptr) {
        const Estimate estimate = curve.model->predict(point.sizes);
        tip += fmt::format("\nmodel: {} to {}", format_time(estimate.low_us), format_time(estimate.high_us));
    }
    if (point.doubts != 0) tip += fmt::format("\nin doubt: {}", join(doubt_names(point.doubts), ", "));
    return tip;
}

/// Crossovers are labelled along a chart's top, which is where rates level off.
enum class Headroom { free, taken };

/// `ordinate` turns a time into what the chart shows.
Chart chart_of(const Figure& figure, const std::vector<Entry>& entries, const Rate& rate, Axis y,
               Headroom headroom, const std::function<double(const Sizes&, double)>& ordinate) {
    Chart chart{fmt::format("{}: {} against size", figure.codelet().name, y.title),
                size_axis(figure.codelet()), std::move(y)};
    for (const auto& curve : figure.curves) {
        const auto& [style, report] = entries[chart.layers.size()];
        Layer& layer = chart.add(style);
        for (const auto& [sizes, estimate] : curve.line) {
            const double x = abscissa(sizes);
            layer.line.emplace_back(x, ordinate(sizes, estimate.time_us));
            layer.band.push_back({x, ordinate(sizes, estimate.low_us), ordinate(sizes, estimate.high_us)});
        }
        for (const size_t i : thinned(curve.points.size(), most_marks)) {
            const Point& point = curve.points[i];
            const bool is_outlier = std::ranges::count(report.outliers, point.sizes) != 0;
            layer.marks.push_back(
                {.x = abscissa(point.sizes),
                 .y = ordinate(point.sizes, point.time_us),
                 .tip = tip_of(curve, point, rate) + (is_outlier ? "\nleft out as an outlier" : ""),
                 .is_hollow = point.doubts != 0 || is_outlier,
                 .is_faint = figure.is_off_path(point.sizes)});
        }
    }
    for (const auto& each : figure.crossovers) {
        chart.rules.push_back({.x = abscissa(each.sizes),
                               .y = ordinate(each.sizes, each.time_us),
                               .tip = describe(each, figure.codelet()),
                               .label = headroom == Headroom::free ? each.to + " leads" : ""});
    }
    return chart;
}

Chart chart_of_times(const Figure& figure, const std::vector<Entry>& entries, const Rate& rate) {
    return chart_of(figure, entries, rate, {"time", Unit::microseconds}, Headroom::free,
                    [](const Sizes& /*sizes*/, double time_us) { return time_us; });
}

std::vector<Entry> entries_of(const Figure& figure, Palette& palette,
                              const std::function<ModelReport(const VariantModel&)>& report_of) {
    std::vector<Entry> entries;
    std::map<std::string, size_t> variants_of_device;
    for (const auto& curve : figure.curves) {
        const std::string& id = curve.record->device.id;
        entries.push_back({{palette.colour_of(id), variants_of_device[id]++},
                           curve.model != nullptr ? report_of(*curve.model) : ModelReport{}});
    }
    return entries;
}

std::vector<std::string> remarks_on(const Curve& curve, bool is_fleet) {
    std::vector<std::string> remarks;
    const auto ranges = describe(curve.record->tuning, curve.record->codelet);
    for (const auto& [sizes, configuration] : ranges) {
        if (!configuration.empty())
            remarks.push_back((ranges.size() > 1 ? sizes + ": " : "") + describe(configuration));
    }
    if (curve.points.size() > most_marks) remarks.push_back(fmt::format("{} sizes are drawn", most_marks));
    if (curve.model == nullptr) return remarks;
    const ServedPool& pool = curve.model->pool;
    if (is_fleet && !pool.is_imported()) remarks.push_back("measured on " + pool.series.front()->host);
    if (!pool.stale_reason.empty()) remarks.emplace_back("stale");
    if (pool.open_failure) remarks.push_back("failed in another run: " + pool.open_failure->cause);
    if (const double drift = curve.model->correction.get().drift; drift != 1)
        remarks.push_back(fmt::format("a runtime saw {:.2f} times its calibrated time", drift));
    return remarks;
}

/// It is the charts' key too.
Markup draw_table(const PageData& data, const Figure& figure, const std::vector<Entry>& entries,
                  const Rate& rate) {
    Table table(
        {"device", "variant", ">sizes", "largest", ">time", ">rate", "model", ">error", "verified", ""});
    for (size_t i = 0; i < figure.curves.size(); ++i) {
        const Curve& curve = figure.curves[i];
        const Point& largest = curve.points.back();
        const FamilyFit& model = entries[i].report.chosen;
        table.add(
            {markup("{} {}", swatch(entries[i].style), device_label(*curve.record)),
             text(curve.record->variant), markup("{}", curve.points.size()),
             text(is_transfer_name(figure.codelet().name) ? format_bytes(volume(largest.sizes))
                                                          : curve.record->codelet.describe(largest.sizes)),
             text(format_time(largest.time_us)), text(rate.describe(largest.sizes, largest.time_us)),
             markup("<span title='{}'>{}</span>", model.formula,
                    curve.model != nullptr ? name_of(model.family) : "none"),
             text(error_text(model)),
             text(name_of(std::ranges::min(curve.points, {}, &Point::verification).verification)),
             markup("<span class='wraps note'>{}</span>",
                    join(remarks_on(curve, !data.nodes.empty()), "; "))});
    }
    return table.draw();
}

Markup caption_of(const Figure& figure) {
    std::vector<std::string> sentences;
    for (const auto& each : figure.crossovers) sentences.push_back(describe(each, figure.codelet()) + ".");
    const auto is_off_path = [&](const Point& point) { return figure.is_off_path(point.sizes); };
    if (std::ranges::any_of(figure.curves,
                            [&](const Curve& each) { return std::ranges::any_of(each.points, is_off_path); }))
        sentences.emplace_back("Along the lines all sizes grow together; faint marks are of other shapes.");
    for (const auto& curve : figure.curves) {
        if (curve.model == nullptr || curve.model->pool.stale_reason.empty()) continue;
        const std::string why = fmt::format("Stale: {}.", curve.model->pool.stale_reason);
        if (std::ranges::count(sentences, why) == 0) sentences.push_back(why);
    }
    return note(join(sentences, " "));
}

Markup draw_card(PageData& data, const Figure& figure, Palette& palette) {
    const CodeletInfo& codelet = fullest_info(figure);
    const Rate rate(codelet);
    const std::vector<Entry> entries = entries_of(
        figure, palette, [&](const VariantModel& model) { return data.qualities.at(&model).report; });
    Markup charts;
    if (figure.has_extent()) charts += chart_of_times(figure, entries, rate).draw();
    if (figure.has_extent() && rate.is_known()) {
        charts += chart_of(figure, entries, rate, {rate.unit(), Unit::number}, Headroom::taken,
                           std::bind_front(&Rate::at, &rate))
                      .draw();
    }
    return card(codelet.name, markup("{} <small>{}</small>", codelet.name, codelet.description),
                side_by_side(charts) + draw_table(data, figure, entries, rate) + caption_of(figure));
}

Markup draw_cards(PageData& data, Palette& palette, bool are_transfers) {
    Markup cards;
    for (const auto& figure : data.figures) {
        if (is_transfer_name(figure.codelet().name) == are_transfers)
            cards += draw_card(data, figure, palette);
    }
    return cards;
}

}  // namespace

std::string draw_picture(const Figure& figure, Database& database) {
    Palette palette;
    const std::vector<Entry> entries = entries_of(
        figure, palette, [&](const VariantModel& model) { return load_report(database, model.pool); });
    Chart chart = chart_of_times(figure, entries, Rate(fullest_info(figure)));
    // It has no table for a key.
    for (size_t i = 0; i < figure.curves.size(); ++i)
        chart.layers[i].marks.back().label = series_label(*figure.curves[i].record);
    return markup(
               "<svg xmlns='http://www.w3.org/2000/svg' width='624' height='396' font-family='sans-serif' "
               "style='background: var(--paper)'>\n<style>\n{}</style>\n{}{}</svg>\n",
               style_sheet(), shape_definitions(), chart.draw())
        .source();
}

Markup codelets_section(PageData& data, Palette& palette) {
    const Markup cards = draw_cards(data, palette, false);
    if (cards.is_empty()) return {};
    return note(describe(data.conditions) +
                " Marks are measurements, hollow if they were disturbed or are outliers. A line is the "
                "model, and its band holds a new measurement nine times in ten. A ring marks where another "
                "device takes a clear lead, with the data already there. The error is the model's median "
                "error at sizes that it was not fitted to.") +
           cards;
}

Markup transfers_section(PageData& data, Palette& palette) {
    return draw_cards(data, palette, true);
}

}  // namespace perfcal::html
