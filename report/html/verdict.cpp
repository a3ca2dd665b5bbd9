// What comes first on the page: the verdict, and the failures.

#include "models/comparison/verdict.h"

#include "core/node_list.h"
#include "core/probe.h"
#include "core/text.h"
#include "core/units.h"
#include "report/comparison/sections.h"
#include "report/health.h"
#include "report/html/page.h"

namespace perfcal::html {
namespace {

using Grounds = std::vector<std::pair<Grade, std::string>>;

using Names = std::set<std::string>;

/// A median withstands a few disturbed visits, and not a share like this.
constexpr double most_disturbed = 0.25;

/// Does nothing if there are no names.
void add_ground(Grounds& grounds, Grade grade, std::string_view words, const Names& names) {
    if (!names.empty()) grounds.emplace_back(grade, fmt::format("{}: {}.", words, some_names(names)));
}

/// For each variant on each device, by its label: the times behind its model, and those of its newest run.
std::map<std::string, std::vector<StoredTime>> times_behind(const PageData& data) {
    std::set<const SeriesResults*> shown(data.latest.begin(), data.latest.end());
    // A check throttles a device on purpose, and gives its own verdict on what disturbed it.
    std::erase_if(shown, [](const SeriesResults* each) { return each->run_kind == RunKind::check; });
    for (const auto& [model, quality] : data.qualities) {
        for (const auto* series : model->pool.series_in_force()) shown.insert(series);
    }
    std::map<std::string, std::vector<StoredTime>> times;
    for (const auto* series : shown)
        std::ranges::copy(series->times, std::back_inserter(times[series_label(series->record)]));
    return times;
}

/// Returns the labels of the variants that have sizes whose values nothing has shown to be right.
Names judge_times(const PageData& data, Grounds& grounds) {
    Names unchecked;
    Names disturbed;
    std::map<Verification, Names> by_level;
    for (const auto& [label, times] : times_behind(data)) {
        if (!unchecked_sizes(times).empty()) unchecked.insert(label);
        by_level[weakest_without_reference(times)].insert(label);
        const auto count = std::ranges::count_if(times, [](const StoredTime& time) {
            return time.summary.doubts != 0 || time.machine_state.load > 0;
        });
        if (static_cast<double>(count) > most_disturbed * static_cast<double>(times.size()))
            disturbed.insert(label);
    }
    for (const auto& [model, quality] : data.qualities) {
        if (quality.report.doubts != 0) disturbed.insert(series_label(model->pool.record()));
    }
    add_ground(grounds, Grade::warning, "At some sizes only the guard zones were checked, and not the values",
               unchecked);
    add_ground(grounds, Grade::warning, "Many measurements were disturbed", disturbed);
    add_ground(grounds, Grade::warning, "With no reference, only checked by guard zones and by a repeat",
               by_level[Verification::repeat]);
    add_ground(grounds, Grade::warning, "With no reference, only found to agree with the first variant",
               by_level[Verification::agreement]);
    unchecked.merge(by_level[Verification::repeat]);
    unchecked.merge(by_level[Verification::agreement]);
    return unchecked;
}

void judge_fleet(const PageData& data, Grounds& grounds) {
    const FleetFindings& fleet = data.fleet;
    if (fleet.named.empty()) {
        grounds.emplace_back(fleet.disturbed.empty() ? Grade::pass : Grade::warning, describe_unnamed(fleet));
        return;
    }
    grounds.emplace_back(Grade::fail,
                         fmt::format("Needing attention, {} of {} nodes: {}.", fleet.named.size(),
                                     data.nodes.size(), fold_node_list(fleet.named)));
}

void judge_results(const PageData& data, Grounds& grounds) {
    const Names unchecked = judge_times(data, grounds);
    Names unmeasured;
    size_t faults = 0;
    size_t sound = 0;
    size_t right = 0;
    size_t imported = 0;
    for (const auto* series : data.latest) {
        if (series->has_fault()) {
            ++faults;
        } else if (series->failure || series->times.empty()) {
            // A probe that does not fit a device was not asked for by size.
            if (!is_probe_name(series->record.codelet.name) && !series->record.details.contains(device_lacks))
                unmeasured.insert(series_label(series->record));
        } else if (series->run_kind == RunKind::imported) {
            ++imported;
        } else {
            ++sound;
            right += unchecked.contains(series_label(series->record)) ? 0 : 1;
        }
    }
    add_ground(grounds, Grade::warning, "Could not be measured", unmeasured);
    if (!data.nodes.empty()) {
        judge_fleet(data, grounds);
    } else if (faults > 0) {
        grounds.emplace_back(Grade::fail,
                             fmt::format("{} of {} failed.", faults, counted(faults + sound, "series", "")));
    } else if (right > 0) {
        grounds.emplace_back(Grade::pass, fmt::format("{} gave right results, and none failed.",
                                                      counted(right, "series", "")));
    }
    if (imported > 0) {
        grounds.emplace_back(Grade::warning, fmt::format("Imported, and so not verified: {}.",
                                                         counted(imported, "series", "")));
    }
    if (sound + imported > 0 && data.nodes.empty() && data.figures.empty()) {
        grounds.emplace_back(Grade::warning,
                             fmt::format("These runs have no times for the {} clock and a {} cache.",
                                         name_of(data.conditions.clock), name_of(data.conditions.cache)));
    }
    if (grounds.empty()) grounds.emplace_back(Grade::warning, "These runs have no result on these devices.");
}

void judge_models(const PageData& data, Grounds& grounds) {
    Names stale;
    Names drifted;
    Names refuted;
    Names undecided;
    Names far_off;
    double worst_error = 0;
    for (const auto& [model, quality] : data.qualities) {
        const SeriesRecord& record = model->pool.record();
        const auto& [report, validation] = quality;
        if (model->is_stale) stale.insert(record.codelet.name);
        if (model->correction.get().drift != 1) drifted.insert(record.codelet.name);
        if (validation && validation->validity != Validity::holds)
            (validation->refutes() ? refuted : undecided).insert(series_label(record));
        if (const double error = report.chosen.error.value_or(Accuracy{}).median; is_far_off(error)) {
            far_off.insert(series_label(record));
            worst_error = std::max(worst_error, error);
        }
    }
    add_ground(grounds, Grade::fail, "A validation has shown that these models do not hold", refuted);
    add_ground(grounds, Grade::warning, "A validation had too few sizes to tell whether these models hold",
               undecided);
    add_ground(grounds, Grade::warning,
               fmt::format("These models are far off, with a median error of up to {}", percent(worst_error)),
               far_off);
    add_ground(grounds, Grade::warning,
               "These models are stale, since the hardware, stack, code or environment has changed", stale);
    add_ground(grounds, Grade::warning, "A runtime has seen these drift from their models", drifted);
}

void judge_groups(const PageData& data, Grounds& grounds) {
    Names hosts;
    for (const auto& group : data.groups) {
        if (group.nodes.size() < fewest_siblings) hosts.merge(hosts_of(group));
    }
    if (hosts.empty()) return;
    grounds.emplace_back(Grade::warning, fmt::format("Too few nodes are alike for these to be compared: {}.",
                                                     fold_node_list(hosts)));
}

void judge_health(const PageData& data, Grounds& grounds) {
    if (!data.nodes.empty()) {
        // Those with a finding are among the nodes that the fleet names.
        const bool is_incomplete = std::ranges::any_of(
            data.standings, [](const auto& each) { return each.second.health() != Health::healthy; });
        if (const std::string words = describe_verdicts(data.standings); !words.empty())
            grounds.emplace_back(is_incomplete ? Grade::warning : Grade::pass, words);
        return;
    }
    for (const auto& [host, standing] : data.standings) {
        const Health health = standing.health();
        const Grade grade = health == Health::healthy      ? Grade::pass
                            : health == Health::incomplete ? Grade::warning
                                                           : Grade::fail;
        const std::string words = describe_health(health, standing.checks);
        if (standing.last_check) {
            grounds.emplace_back(grade, fmt::format("The {} is {}. The last check was at {} UTC.",
                                                    health == Health::incomplete ? "check" : "machine", words,
                                                    short_date(*standing.last_check)));
        } else if (grade == Grade::fail) {
            grounds.emplace_back(grade,
                                 fmt::format("The machine looks {}. Run `perfcal check` to be sure.", words));
        }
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

Grounds judge(const PageData& data) {
    Grounds grounds;
    judge_health(data, grounds);
    judge_results(data, grounds);
    if (data.compared) {
        const RunComparison& comparison = data.compared->comparison;
        const std::map<Verdict, Grade> grades{{Verdict::pass, Grade::pass},
                                              {Verdict::incomplete, Grade::warning},
                                              {Verdict::regression, Grade::fail}};
        grounds.emplace_back(grades.at(comparison.verdict),
                             fmt::format("{} against {}. {}", comparison.after->name, comparison.before->name,
                                         describe_verdict(comparison)));
    }
    judge_models(data, grounds);
    judge_groups(data, grounds);
    if (data.nodes.empty() && data.side.runs.back().status != RunStatus::complete)
        grounds.emplace_back(Grade::warning, "The newest run has not finished.");
    std::ranges::stable_sort(grounds, std::greater{}, &Grounds::value_type::first);
    return grounds;
}

Markup verdict_section(const PageData& data) {
    const std::map<Grade, const char*> headlines{{Grade::pass, "✓ All is well"},
                                                 {Grade::warning, "△ Read with care"},
                                                 {Grade::fail, "✕ Something is wrong"}};
    const Grounds grounds = judge(data);
    Markup lines;
    for (const auto& [grade, words] : grounds) lines += markup("<p>{}</p>", words);
    const Grade worst = grounds.front().first;
    return markup("<section id='verdict' class='{}'><h2>{}</h2>{}</section>", name_of(worst),
                  headlines.at(worst), lines);
}

Markup failures_section(const PageData& data) {
    Markup faults;
    for (const auto* series : data.latest) {
        // A fleet's are listed with their nodes.
        if (series->has_fault() && data.nodes.empty()) faults += failure_item(*series);
    }
    if (faults.is_empty()) return {};
    return markup(
        "<ul class='findings'>{}</ul><p class='note'><code>perfcal repro</code> writes a folder that "
        "reproduces a "
        "failure, for the vendor.</p>",
        faults);
}

}  // namespace perfcal::html
