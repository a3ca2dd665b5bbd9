#include "report/comparison/sections.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/statistics.h"
#include "core/text.h"
#include "core/units.h"
#include "models/comparison/differences.h"
#include "models/comparison/verdict.h"
#include "report/model_text.h"

namespace perfcal {
namespace {

using Names = std::set<std::string>;

/// Neighbouring sizes are told by the one whose effect is their median.
std::string describe_range(const CodeletInfo& codelet, std::span<const CellChange> range) {
    std::vector<CellChange> by_effect(range.begin(), range.end());
    std::ranges::sort(by_effect, {}, [](const CellChange& cell) { return std::abs(cell.effect); });
    const CellChange& typical = by_effect[by_effect.size() / 2];
    std::string text = codelet.describe(range.front().sizes);
    if (range.size() > 1)
        text += fmt::format(" to {} ({} sizes)", codelet.describe(range.back().sizes), range.size());
    text += fmt::format(": {} ({} to {}), {} -> {}", signed_percent(typical.effect),
                        signed_percent(typical.low), signed_percent(typical.high),
                        format_time(typical.before.time_us), format_time(typical.after.time_us));
    if (typical.clock == Clock::device) text += " on the device";
    if (typical.cache == Cache::cold) text += ", cold";
    if (std::abs(by_effect.back().effect) > 1.2 * std::abs(typical.effect)) {
        text += fmt::format("; {} at most", signed_percent(by_effect.back().effect));
    }
    if (const double before = typical.before.clock_mhz, after = typical.after.clock_mhz;
        std::min(before, after) > 0 && std::abs(after / before - 1) > 0.01) {
        text += fmt::format("; clock {:.0f} -> {:.0f} MHz", before, after);
    }
    return text;
}

Section failures(const RunComparison& comparison, SeriesStatus status, std::string title) {
    Section section{std::move(title)};
    for (const auto& pair : comparison.series) {
        if (pair.status != status) continue;
        if (status == SeriesStatus::fixed) {
            section.items.push_back({describe_failure(*pair.before)});
        } else {
            Item& item =
                section.items.emplace_back(Item{describe_failure(*pair.after), failure_notes(*pair.after)});
            if (pair.before != nullptr && pair.before->has_fault()) {
                const SeriesResults& old = *pair.before;
                item.notes.push_back(fmt::format("before, in {} of {} trials: {}", old.failures,
                                                 std::max(old.trials, old.failures),
                                                 old.failure.value().cause));
            }
        }
    }
    return section;
}

Section changes(const RunComparison& comparison, Change change, std::string title) {
    Section section{std::move(title)};
    for (const auto& pair : comparison.series) {
        Item item{series_label(pair.record()), describe_changes(pair, change)};
        if (item.notes.empty()) continue;
        for (const auto& difference : find_code_changes(pair))
            item.text += "; " + describe_difference(difference);
        section.items.push_back(std::move(item));
    }
    std::ranges::stable_sort(section.items, {}, &Item::text);
    return section;
}

Section possible_slowdowns(const RunComparison& comparison) {
    Section section{"May be much slower"};
    for (const auto& pair : comparison.series) {
        Item item{series_label(pair.record()), describe_possible_slowdowns(pair)};
        if (!item.notes.empty()) section.items.push_back(std::move(item));
    }
    return section;
}

/// Each reason, with the number of sizes that it is about; 0 if all.
std::vector<std::pair<std::string, size_t>> gaps_of(const SeriesChange& pair) {
    std::vector<std::pair<std::string, size_t>> gaps;
    if (!pair.reason.empty()) gaps.emplace_back(pair.reason, 0);
    if (pair.status == SeriesStatus::added) gaps.emplace_back("the old run has no times to compare with", 0);
    if (const size_t count = pair.after != nullptr ? unchecked_sizes(pair.after->times).size() : 0; count > 0)
        gaps.emplace_back("only the guard zones were checked, and not the values", count);
    if (pair.after != nullptr) {
        if (std::string how = without_reference(*pair.after); !how.empty())
            gaps.emplace_back(std::move(how), 0);
    }
    if (pair.status == SeriesStatus::known_failure || pair.status == SeriesStatus::fixed)
        gaps.emplace_back("not timed, as it failed in the old run", 0);
    if (pair.status != SeriesStatus::compared) return gaps;
    if (!pair.unrepeated.empty()) gaps.emplace_back("only in the old run", pair.unrepeated.size());
    for (const auto& cell : pair.cells) {
        if (cell.change == Change::inconclusive && !cell.may_be_slower)
            gaps.emplace_back(fmt::format("inconclusive, {}", name_of(cell.obstacle)), 1);
    }
    return gaps;
}

Section not_covered(const RunComparison& comparison) {
    struct Gap {
        Names codelets;
        size_t sizes = 0;
    };
    std::map<std::tuple<bool, std::string, std::string>, Gap> gaps;  // what is missing comes first
    for (const auto& pair : comparison.series) {
        for (const auto& [reason, sizes] : gaps_of(pair)) {
            Gap& gap = gaps[{pair.status != SeriesStatus::missing, pair.record().device.id, reason}];
            gap.codelets.insert(pair.record().codelet.name);
            gap.sizes += sizes;
        }
    }
    Section section{"Not covered"};
    for (const auto& [key, gap] : gaps) {
        const auto& [is_minor, device, reason] = key;
        const std::string sizes = gap.sizes == 0 ? "" : counted(gap.sizes, "size") + " of ";
        section.items.push_back({fmt::format("{}{}, {}{}: {}", is_minor ? "" : "MISSING on ", device, sizes,
                                             some_names(gap.codelets), reason)});
    }
    return section;
}

Section plain_section(std::string title, const std::vector<std::string>& lines) {
    Section section{std::move(title)};
    for (const auto& line : lines) section.items.push_back({line});
    return section;
}

}  // namespace

std::string describe_difference(const Difference& difference) {
    const auto or_none = [](const std::string& value) { return value.empty() ? "(none)" : value; };
    return fmt::format("{}{}: {} -> {}",
                       difference.devices.empty() ? "" : join(difference.devices, ", ") + " ",
                       difference.what, or_none(difference.before), or_none(difference.after));
}

std::vector<std::string> describe_changes(const SeriesChange& pair, Change change) {
    std::vector<std::string> lines;
    const auto end = pair.cells.end();
    for (auto first = std::ranges::find(pair.cells, change, &CellChange::change); first != end;) {
        const auto last = std::find_if(first, end, [&](const CellChange& cell) {
            return cell.change != change || cell.cache != first->cache;
        });
        lines.push_back(describe_range(pair.record().codelet, {first, last}));
        first = std::ranges::find(last, end, change, &CellChange::change);
    }
    return lines;
}

std::vector<std::string> describe_possible_slowdowns(const SeriesChange& pair) {
    std::vector<std::string> lines;
    for (const auto& cell : pair.cells) {
        if (!cell.may_be_slower) continue;
        lines.push_back(fmt::format("{}: {}, {} -> {}{}{}; {}", pair.record().codelet.describe(cell.sizes),
                                    signed_percent(cell.effect), format_time(cell.before.time_us),
                                    format_time(cell.after.time_us),
                                    cell.clock == Clock::device ? " on the device" : "",
                                    cell.cache == Cache::cold ? ", cold" : "", name_of(cell.obstacle)));
    }
    return lines;
}

std::string describe_sides(const RunComparison& comparison) {
    const auto describe = [](const RunSet& set) {
        return fmt::format("{} (run {}, {} UTC)", set.name, set.newest().id, short_date(set.newest()));
    };
    return describe(*comparison.before) + " -> " + describe(*comparison.after);
}

std::vector<std::string> describe_coverage(const RunComparison& comparison) {
    constexpr double blind = 10;
    struct Coverage {
        int64_t trials = 0;
        std::vector<double> processes;
        std::vector<double> detectable;
    };
    std::map<std::string, Coverage> of_device;
    for (const auto& pair : comparison.series) {
        if (pair.after == nullptr) continue;
        Coverage& coverage = of_device[pair.record().device.id];
        coverage.trials += pair.after->trials;
        for (const auto& cell : pair.cells) {
            coverage.processes.push_back(std::min(cell.before.processes, cell.after.processes));
            coverage.detectable.push_back(std::min(cell.detectable, 2 * blind));
        }
    }
    std::vector<std::string> lines;
    for (const auto& [id, coverage] : of_device) {
        const auto& [trials, processes, detectable] = coverage;
        std::vector<std::string> parts;
        if (trials > 0) parts.push_back(counted(trials, "trial"));
        if (!detectable.empty()) {
            parts.push_back(counted(detectable.size(), "cell") + " in " +
                            counted(std::lround(median(processes)), "process", "es"));
            const double best = std::ranges::min(detectable);
            parts.push_back(
                best >= blind
                    ? "no slowdown would show"
                    : fmt::format("a slowdown must reach {} to show in the steadiest cell", percent(best)));
            if (const double typical = median(detectable); detectable.size() > 1 && typical < blind) {
                parts.back() += fmt::format(", and {} in a typical one", percent(typical));
            }
        }
        if (!parts.empty()) lines.push_back(fmt::format("{}: {}", id, join(parts, "; ")));
    }
    return lines;
}

std::vector<Section> describe_comparison(const RunComparison& comparison) {
    std::vector<std::string> stack;
    for (const auto& difference : comparison.stack) stack.push_back(describe_difference(difference));
    const auto is_measured = [](const RunSet* set) { return set->newest().record.kind != RunKind::imported; };
    if (stack.empty() && is_measured(comparison.before) && is_measured(comparison.after))
        stack.emplace_back("none");
    std::vector sections{
        plain_section("Caveats", comparison.caveats),
        plain_section("Changes in the stack", stack),
        failures(comparison, SeriesStatus::new_failure, "New failures"),
        changes(comparison, Change::slower, "Slower"),
        possible_slowdowns(comparison),
        changes(comparison, Change::faster, "Faster"),
        failures(comparison, SeriesStatus::known_failure, "Failing, as before"),
        failures(comparison, SeriesStatus::fixed, "No longer failing"),
        not_covered(comparison),
        plain_section("Covered", describe_coverage(comparison)),
    };
    std::erase_if(sections, [](const Section& section) { return section.items.empty(); });
    return sections;
}

std::string describe_verdict(const RunComparison& comparison) {
    const auto count = [&](SeriesStatus status) {
        return std::ranges::count(comparison.series, status, &SeriesChange::status);
    };
    const auto slower = std::ranges::count_if(comparison.series, [](const SeriesChange& pair) {
        return std::ranges::count(pair.cells, Change::slower, &CellChange::change) != 0;
    });
    std::vector<std::string> grounds;
    for (const auto& [number, what] : {std::pair{count(SeriesStatus::new_failure), "newly failing"},
                                       {slower, "slower"},
                                       {count(SeriesStatus::missing), "missing"},
                                       {count(SeriesStatus::known_failure), "failing as before"}}) {
        if (number > 0) grounds.push_back(fmt::format("{} {}", number, what));
    }
    std::string text = fmt::format("Verdict: {}", name_of(comparison.verdict));
    if (!grounds.empty())
        text += fmt::format(" (of {} series, {})", comparison.series.size(), join(grounds, ", "));
    if (!comparison.shortfalls.empty()) text += "; " + join(comparison.shortfalls, "; ");
    return text + (count(SeriesStatus::new_failure) > 0
                       ? ". To reproduce a failure for the vendor, run perfcal repro."
                       : ".");
}

}  // namespace perfcal
