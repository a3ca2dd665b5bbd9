// A comparison in words, and each codelet's change with its interval.

#include "core/text.h"
#include "core/units.h"
#include "report/comparison/sections.h"
#include "report/html/page.h"

namespace perfcal::html {
namespace {

constexpr size_t most_changes = 100;  // of one series

using Pairs = std::vector<const SeriesChange*>;

std::string tip_of(const SeriesChange& pair, const CellChange& cell) {
    return fmt::format("{}\n{}\n{} → {}\n{} ({} to {})\n{}", series_label(pair.record()),
                       pair.record().codelet.describe(cell.sizes), format_time(cell.before.time_us),
                       format_time(cell.after.time_us), signed_percent(cell.effect), signed_percent(cell.low),
                       signed_percent(cell.high), name_of(cell.change));
}

Change worst_change(const Pairs& pairs) {
    Change worst = Change::inconclusive;
    for (const auto* pair : pairs) {
        for (const auto& cell : pair->cells) worst = std::max(worst, cell.change);
    }
    return worst;
}

/// "same; 4 of 12 inconclusive"
std::string sum_up(const Pairs& pairs) {
    size_t cells = 0;
    size_t inconclusive = 0;
    for (const auto* pair : pairs) {
        cells += pair->cells.size();
        inconclusive += std::ranges::count(pair->cells, Change::inconclusive, &CellChange::change);
    }
    std::string worst(name_of(worst_change(pairs)));
    if (inconclusive == 0 || inconclusive == cells) return worst;
    return fmt::format("{}; {} of {} inconclusive", worst, inconclusive, cells);
}

Markup draw_changes(const Pairs& pairs, Palette& palette) {
    const CodeletInfo& codelet = pairs.front()->record().codelet;
    Chart chart{codelet.name + ": the change in time against size",
                size_axis(codelet),
                {"new time over old: above the line is slower", Unit::ratio}};
    chart.baseline = 1;
    for (const double ratio : {1 / (1 + must_see), 1 + must_see}) chart.y.include(ratio);
    Markup key;
    std::map<std::string, size_t> variants_of_device;
    for (const auto* pair : pairs) {
        const SeriesRecord& record = pair->record();
        Layer& layer =
            chart.add({palette.colour_of(record.device.id), variants_of_device[record.device.id]++});
        for (const size_t i : thinned(pair->cells.size(), most_changes)) {
            const CellChange& cell = pair->cells[i];
            const double x = abscissa(cell.sizes);
            layer.marks.push_back(
                {x, 1 + cell.effect, tip_of(*pair, cell), cell.change == Change::inconclusive});
            layer.line.emplace_back(x, 1 + cell.effect);
            if (std::isfinite(cell.high)) layer.whiskers.push_back({x, 1 + cell.low, 1 + cell.high});
        }
        key += markup("<span>{} {} on {}</span> ", swatch(layer.style), record.variant, record.device.id);
    }
    return card(codelet.name, markup("{} <small>{}</small>", codelet.name, sum_up(pairs)),
                chart.draw() + markup("<p class='key'>{}</p>", key));
}

}  // namespace

Markup comparison_section(const PageData& data) {
    if (!data.compared) return {};
    const RunComparison& comparison = data.compared->comparison;
    const auto with_arrows = [](const std::string& words) { return replace_all(words, " -> ", " → "); };
    Markup body = markup("<p>{}</p>", with_arrows(describe_sides(comparison)));
    for (const auto& [title, items] : describe_comparison(comparison)) {
        Markup list;
        for (const auto& item : items) {
            Markup notes;
            for (const auto& line : item.notes) notes += note(with_arrows(line));
            list += markup("<li>{}{}</li>\n", with_arrows(item.text), notes);
        }
        body += markup("<h3>{}</h3><ul>{}</ul>", title, list);
    }
    return body;
}

Markup changes_section(const PageData& data, Palette& palette) {
    if (!data.compared) return {};
    std::map<std::string, Pairs> of_codelet;
    for (const auto& pair : data.compared->comparison.series) {
        if (!pair.cells.empty()) of_codelet[pair.record().codelet.name].push_back(&pair);
    }
    std::multimap<Change, const Pairs*, std::greater<>> worst_first;
    for (const auto& [codelet, pairs] : of_codelet) worst_first.emplace(worst_change(pairs), &pairs);
    Markup cards;
    for (const auto& [change, pairs] : worst_first) cards += draw_changes(*pairs, palette);
    if (cards.is_empty()) return {};
    return note("Each size's change, with its interval. A hollow mark is inconclusive.") +
           side_by_side(cards);
}

}  // namespace perfcal::html
