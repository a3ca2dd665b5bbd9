// How each search for the fastest configuration went.

#include "core/units.h"
#include "report/html/page.h"

namespace perfcal::html {
namespace {

constexpr size_t most_evaluations = 200;  // at one size
constexpr size_t most_drawn_sizes = 7;

using Evaluations = std::vector<const EvaluationRecord*>;

/// A search goes on where the last one of the same code stopped.
std::map<Sizes, Evaluations> evaluations_by_size(const std::vector<StoredSearch>& searches,
                                                 const SeriesResults& series) {
    std::map<Sizes, Evaluations> by_size;
    for (const auto& search : searches) {
        if (search.host != series.host || search.record.device.id != series.record.device.id ||
            !is_same_variant(search.record, series.record))
            continue;
        for (const auto& evaluation : search.evaluations) {
            if (evaluation.stage == SearchStage::search) by_size[evaluation.sizes].push_back(&evaluation);
        }
    }
    return by_size;
}

/// Draws the evaluations against their best, which it returns; null if none worked.
const EvaluationRecord* draw_progress(const Evaluations& evaluations, const std::string& sizes,
                                      Layer& layer) {
    const auto time_of = [](const EvaluationRecord* evaluation) {
        return evaluation->time_us.value_or(INFINITY);
    };
    const EvaluationRecord* best = std::ranges::min(evaluations, {}, time_of);
    if (!best->time_us) return nullptr;
    std::vector<size_t> drawn = thinned(evaluations.size(), most_evaluations);
    double record = INFINITY;
    for (size_t i = 0; i < evaluations.size(); ++i) {
        const double ratio = time_of(evaluations[i]) / time_of(best);
        if (!(ratio < record)) continue;
        if (!layer.line.empty()) layer.line.emplace_back(i + 1, record);
        layer.line.emplace_back(i + 1, record = ratio);
        if (std::ranges::count(drawn, i) == 0) drawn.push_back(i);
    }
    layer.line.emplace_back(evaluations.size(), record);
    for (const size_t i : drawn) {
        if (!evaluations[i]->time_us) continue;
        const double ratio = time_of(evaluations[i]) / time_of(best);
        layer.marks.push_back({static_cast<double>(i + 1), ratio,
                               fmt::format("{}\n{}\n{}", sizes, describe(evaluations[i]->configuration),
                                           format_time(time_of(evaluations[i]))),
                               evaluations[i] != best});
    }
    return best;
}

Markup draw_search(const SeriesRecord& record, const std::map<Sizes, Evaluations>& by_size) {
    Chart chart{"The search for " + series_label(record),
                {"configurations tried", Unit::count},
                {"time over the best that was found", Unit::ratio}};
    Table table({"sizes", ">tried", ">failed", ">best", "with"});
    for (const auto& [sizes, evaluations] : by_size) {
        if (chart.layers.size() == most_drawn_sizes) break;
        const std::string name = record.codelet.describe(sizes);
        Layer& layer = chart.add({chart.layers.size(), chart.layers.size()});
        const EvaluationRecord* best = draw_progress(evaluations, name, layer);
        table.add(
            {markup("{} {}", swatch(layer.style), name), markup("{}", evaluations.size()),
             markup("{}",
                    std::ranges::count_if(evaluations, [](const auto* each) { return !each->time_us; })),
             text(best != nullptr ? format_time(best->time_us.value()) : "-"),
             markup("<span class='wraps'>{}</span>", best != nullptr ? describe(best->configuration) : "")});
    }
    return card(record.codelet.name, text(series_label(record)), side_by_side(chart.draw()) + table.draw());
}

}  // namespace

Markup tuning_section(PageData& data) {
    Markup cards;
    std::map<std::pair<std::string, std::string>, std::vector<StoredSearch>> searches;
    for (const auto* series : data.latest) {
        const SeriesRecord& record = series->record;
        const auto [own, is_new] = searches.try_emplace({record.codelet.name, record.variant});
        if (is_new) own->second = data.database.read_searches(record.codelet.name, record.variant);
        if (const auto by_size = evaluations_by_size(own->second, *series); !by_size.empty())
            cards += draw_search(record, by_size);
    }
    if (cards.is_empty()) return {};
    return note(
               "Each mark is one configuration, and the line is the best so far. The best are then timed "
               "again in the finals, so the one that is served, in its codelet's table, may be another.") +
           cards;
}

}  // namespace perfcal::html
