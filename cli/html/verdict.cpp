// What comes first on the page: the verdict, and the failures.

#include "cli/comparison/sections.h"
#include "cli/html/page.h"
#include "core/node_list.h"
#include "core/text.h"

namespace perfcal::html {
namespace {

using Grounds = std::vector<std::pair<Grade, std::string>>;

void judge_results(const Subject& subject, Grounds& grounds) {
    size_t faults = 0;
    size_t sound = 0;
    size_t imported = 0;
    for (const auto* series : subject.latest) {
        if (series->has_fault()) ++faults;
        if (!series->failure) ++(series->run_kind == RunKind::imported ? imported : sound);
    }
    if (!subject.nodes.empty()) {
        const std::set<std::string>& named = subject.fleet.named;
        grounds.emplace_back(named.empty() ? Grade::pass : Grade::fail,
                             named.empty()
                                 ? std::string(sound_fleet)
                                 : fmt::format("Needing attention, {} of {} nodes: {}.", named.size(),
                                               subject.nodes.size(), fold_node_list(named)));
    } else if (faults > 0) {
        grounds.emplace_back(Grade::fail,
                             fmt::format("{} of {} failed.", faults, counted(faults + sound, "variant")));
    } else if (sound > 0) {
        grounds.emplace_back(
            Grade::pass, fmt::format("{} gave right results, and none failed.", counted(sound, "variant")));
    }
    if (imported > 0) {
        grounds.emplace_back(Grade::warning,
                             fmt::format("Imported, and so not verified: {}.", counted(imported, "variant")));
    }
    if (sound + imported > 0 && subject.nodes.empty() && subject.figures.empty()) {
        grounds.emplace_back(
            Grade::warning,
            fmt::format("These runs have no times for the {} clock and a {} cache.",
                        name_of(subject.conditions.clock), name_of(subject.conditions.cache)));
    }
    if (grounds.empty()) grounds.emplace_back(Grade::warning, "These runs have no result on these devices.");
}

void judge_models(const Subject& subject, Grounds& grounds) {
    std::set<std::string> stale;
    std::set<std::string> drifted;
    for (const auto& model : subject.snapshot->models()) {
        for (const auto& variant : model.variants) {
            if (variant.is_stale) stale.insert(model.codelet().name);
            if (variant.correction.get().drift != 1) drifted.insert(model.codelet().name);
        }
    }
    if (!stale.empty()) {
        grounds.emplace_back(
            Grade::warning,
            fmt::format("The software has changed since these were calibrated: {}.", some_names(stale)));
    }
    if (!drifted.empty()) {
        grounds.emplace_back(
            Grade::warning,
            fmt::format("A runtime has seen these drift from their models: {}.", some_names(drifted)));
    }
}

Markup failure_item(const SeriesResults& series) {
    Markup notes;
    for (const auto& line : failure_notes(series)) notes += note(line);
    if (const std::string& output = series.failure.value().output; !output.empty())
        notes += folded("What it printed", markup("<pre>{}</pre>", output));
    return markup("<li data-codelet='{}'>{}{}</li>\n", series.record.codelet.name, describe_failure(series),
                  notes);
}

}  // namespace

Grounds judge(const Subject& subject) {
    Grounds grounds;
    judge_results(subject, grounds);
    if (subject.compared) {
        const RunComparison& comparison = subject.compared->comparison;
        const std::map<Verdict, Grade> grades{{Verdict::pass, Grade::pass},
                                              {Verdict::incomplete, Grade::warning},
                                              {Verdict::regression, Grade::fail}};
        grounds.emplace_back(grades.at(comparison.verdict),
                             fmt::format("{} against {}. {}", comparison.after->name, comparison.before->name,
                                         describe_verdict(comparison)));
    }
    judge_models(subject, grounds);
    if (subject.nodes.empty() && subject.side.runs.back().status != RunStatus::complete)
        grounds.emplace_back(Grade::warning, "The newest run has not finished.");
    std::ranges::stable_sort(grounds, std::greater{}, &Grounds::value_type::first);
    return grounds;
}

Markup verdict_section(const Subject& subject) {
    const std::map<Grade, const char*> headlines{{Grade::pass, "✓ All is well"},
                                                 {Grade::warning, "△ Read with care"},
                                                 {Grade::fail, "✕ Something is wrong"}};
    const Grounds grounds = judge(subject);
    Markup lines;
    for (const auto& [grade, words] : grounds) lines += markup("<p>{}</p>", words);
    const Grade worst = grounds.front().first;
    return markup("<section id='verdict' class='{}'><h2>{}</h2>{}</section>", name_of(worst),
                  headlines.at(worst), lines);
}

Markup failures_section(const Subject& subject) {
    Markup faults;
    for (const auto* series : subject.latest) {
        // A fleet's are listed with their nodes.
        if (series->has_fault() && subject.nodes.empty()) faults += failure_item(*series);
    }
    if (faults.is_empty()) return {};
    return markup(
        "<ul class='findings'>{}</ul><p class='note'><code>perfcal repro</code> writes a folder that shows a "
        "failure again, for the vendor.</p>",
        faults);
}

}  // namespace perfcal::html
