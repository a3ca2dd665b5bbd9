// How each search for parameters went.

#include "core/text.h"
#include "core/units.h"
#include "report/html/page.h"

namespace perfcal::html {
namespace {

constexpr size_t most_trials = 200;  // at one size
constexpr size_t most_drawn_sizes = 7;

using Trials = std::vector<const TrialRecord*>;

/// A search goes on where the last one of the same code stopped.
std::map<Sizes, Trials> trials_by_size(const std::vector<StoredSearch>& searches,
                                       const SeriesResults& series) {
    std::map<Sizes, Trials> by_size;
    for (const auto& search : searches) {
        if (search.host != series.host || search.record.device.id != series.record.device.id ||
            !is_same_variant(search.record, series.record))
            continue;
        for (const auto& trial : search.trials) {
            if (trial.stage == TrialStage::search) by_size[trial.sizes].push_back(&trial);
        }
    }
    return by_size;
}

/// Draws the trials against their best, which it returns; null if none worked.
const TrialRecord* draw_progress(const Trials& trials, const std::string& sizes, Layer& layer) {
    const auto time_of = [](const TrialRecord* trial) { return trial->time_us.value_or(INFINITY); };
    const TrialRecord* best = std::ranges::min(trials, {}, time_of);
    if (!best->time_us) return nullptr;
    std::vector<size_t> drawn = thinned(trials.size(), most_trials);
    double record = INFINITY;
    for (size_t i = 0; i < trials.size(); ++i) {
        const double ratio = time_of(trials[i]) / time_of(best);
        if (!(ratio < record)) continue;
        if (!layer.line.empty()) layer.line.emplace_back(i + 1, record);
        layer.line.emplace_back(i + 1, record = ratio);
        if (std::ranges::count(drawn, i) == 0) drawn.push_back(i);
    }
    layer.line.emplace_back(trials.size(), record);
    for (const size_t i : drawn) {
        if (!trials[i]->time_us) continue;
        const double ratio = time_of(trials[i]) / time_of(best);
        layer.marks.push_back({static_cast<double>(i + 1), ratio,
                               fmt::format("{}\n{}\n{}", sizes, describe(trials[i]->configuration),
                                           format_time(time_of(trials[i]))),
                               trials[i] != best});
    }
    return best;
}

Markup draw_search(const SeriesRecord& record, const std::map<Sizes, Trials>& by_size) {
    Chart chart{"The search for " + series_label(record),
                {"configurations tried", Unit::count},
                {"time over the best that was found", Unit::ratio}};
    Table table({"sizes", ">tried", ">failed", ">best", "with"});
    for (const auto& [sizes, trials] : by_size) {
        if (chart.layers.size() == most_drawn_sizes) break;
        const std::string name = record.codelet.describe(sizes);
        Layer& layer = chart.add({chart.layers.size(), chart.layers.size()});
        const TrialRecord* best = draw_progress(trials, name, layer);
        table.add(
            {markup("{} {}", swatch(layer.style), name), markup("{}", trials.size()),
             markup("{}", std::ranges::count_if(trials, [](const auto* each) { return !each->time_us; })),
             text(best != nullptr ? format_time(best->time_us.value()) : "-"),
             markup("<span class='wraps'>{}</span>", best != nullptr ? describe(best->configuration) : "")});
    }
    return card(record.codelet.name, text(series_label(record)), side_by_side(chart.draw()) + table.draw());
}

}  // namespace

Markup tuning_section(Subject& subject) {
    Markup cards;
    std::map<std::pair<std::string, std::string>, std::vector<StoredSearch>> searches;
    for (const auto* series : subject.latest) {
        const SeriesRecord& record = series->record;
        const auto [own, is_new] = searches.try_emplace({record.codelet.name, record.variant});
        if (is_new) own->second = subject.database.read_searches(record.codelet.name, record.variant);
        if (const auto by_size = trials_by_size(own->second, *series); !by_size.empty())
            cards += draw_search(record, by_size);
    }
    if (cards.is_empty()) return {};
    return note(
               "Each mark is one configuration, and the line is the best so far. The best are then timed "
               "again in the finals, so the one that is served, in its codelet's table, may be another.") +
           cards;
}

}  // namespace perfcal::html
