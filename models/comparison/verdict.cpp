#include "models/comparison/verdict.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.h"
#include "core/units.h"

namespace perfcal {
namespace {

void add_possible_slowdowns(const RunComparison& comparison, std::vector<std::string>& reasons) {
    std::vector<std::pair<const SeriesRecord*, const CellChange*>> all;
    for (const auto& pair : comparison.series) {
        for (const auto& cell : pair.cells) {
            if (cell.may_be_slower) all.emplace_back(&pair.record(), &cell);
        }
    }
    if (all.empty()) return;
    const auto [record, cell] =
        std::ranges::max(all, {}, [](const auto& each) { return each.second->effect; });
    const char* doubt = cell->obstacle == InconclusiveReason::busy ? "other programs' load may explain"
                        : cell->obstacle == InconclusiveReason::few_processes
                            ? "too few processes saw"
                            : "noise on the machine may explain";
    reasons.push_back(fmt::format("{} a slowdown of {} in {}/{} on {} at {}{}", doubt,
                                  signed_percent(cell->effect), record->codelet.name, record->variant,
                                  record->device.id, record->codelet.describe(cell->sizes),
                                  all.size() > 1 ? fmt::format(", the largest of {}", all.size()) : ""));
}

/// A size that neither run could take, as one beyond the device's memory, was in no plan.
void add_skipped_sizes(const RunComparison& comparison, std::vector<std::string>& reasons) {
    SkippedWork skipped;
    for (const auto& pair : comparison.series) {
        if (pair.before == nullptr || pair.after == nullptr || pair.status == SeriesStatus::missing) continue;
        std::set<Sizes> planned;
        for (const auto& time : pair.before->times) planned.insert(time.sizes);
        if (pair.before->has_fault()) planned.insert(pair.before->failed_at);
        const auto names = pair.before->record.codelet.size_names();
        for (const auto& sizes : planned) {
            if (const auto now = pair.record().codelet.in_order(names, sizes)) skipped.add(*pair.after, *now);
        }
        // A qualification's plan also has sizes that it checks and does not time.
        for (const auto& [sizes, skip] : pair.after->skipped) {
            if (pair.after->run_kind == RunKind::qualification && skip.reason == budget_ended &&
                !planned.contains(sizes))
                skipped.add(*pair.after, sizes);
        }
    }
    std::ranges::move(skipped.describe(), std::back_inserter(reasons));
}

void add_blind_devices(const RunComparison& comparison, std::vector<std::string>& reasons) {
    std::map<std::string, double> detectable;  // in each device's best cell
    double best = INFINITY;
    for (const auto& pair : comparison.series) {
        const std::string& device = pair.record().device.id;
        if (pair.after == nullptr || comparison.after->single_nodes.contains(device)) continue;
        double& own = detectable.try_emplace(device, INFINITY).first->second;
        // A cell that is known to be faster hides no slowdown.
        for (const auto& cell : pair.cells)
            own = std::min(own, cell.change == Change::faster ? 0 : cell.detectable);
        best = std::min(best, own);
    }
    std::set<std::string> blind;
    for (const auto& [device, share] : detectable) {
        if (share > large_slowdown) blind.insert(device);
    }
    if (blind.empty() && best <= must_see) return;
    reasons.push_back(fmt::format(
        "no cell{} could have shown a {:.0f}% slowdown, which needs times from more processes on "
        "each side, or a quieter machine",
        blind.empty() ? "" : " of " + some_names(blind), 100 * (blind.empty() ? must_see : large_slowdown)));
}

Verdict verdict_of(const SeriesChange& pair) {
    if (pair.status == SeriesStatus::new_failure ||
        std::ranges::count(pair.cells, Change::slower, &CellChange::change) != 0)
        return Verdict::regression;
    return pair.status == SeriesStatus::missing ? Verdict::incomplete : Verdict::pass;
}

}  // namespace

void RunComparison::fall_short(std::string reason) {
    shortfalls.push_back(std::move(reason));
    verdict = std::max(verdict, Verdict::incomplete);
}

void decide_verdict(RunComparison& comparison) {
    for (const auto& pair : comparison.series)
        comparison.verdict = std::max(comparison.verdict, verdict_of(pair));
    std::vector<std::string> reasons;
    if (const StoredRun& run = comparison.after->newest(); run.status != RunStatus::complete)
        reasons.push_back(fmt::format("run {} did not finish", run.id));
    add_possible_slowdowns(comparison, reasons);
    add_skipped_sizes(comparison, reasons);
    // Any other verdict has its grounds, and more processes would not change it.
    if (comparison.verdict == Verdict::pass) add_blind_devices(comparison, reasons);
    for (auto& reason : reasons) comparison.fall_short(std::move(reason));
}

bool has_tried(const SeriesResults& series, const Sizes& sizes) {
    return (series.has_fault() && series.failed_at == sizes) ||
           std::ranges::count(series.times, sizes, &StoredTime::sizes) != 0;
}

std::set<Sizes> unchecked_sizes(const std::vector<StoredTime>& times) {
    std::set<Sizes> sizes;
    for (const auto& time : times) {
        if (time.verification == Verification::guards) sizes.insert(time.sizes);
    }
    for (const auto& time : times) {
        if (time.verification > Verification::guards) sizes.erase(time.sizes);
    }
    return sizes;
}

void SkippedWork::add(const SeriesResults& series, const Sizes& sizes) {
    const auto skip = std::ranges::find(series.skipped, sizes, &std::pair<Sizes, Skipped>::first);
    if (skip != series.skipped.end() && !has_tried(series, sizes))
        add(series.record, sizes, skip->second.reason);
}

void SkippedWork::add(const SeriesRecord& record, const Sizes& sizes, const std::string& reason) {
    Gap& gap = of_device_[record.device.id];
    if (gap.count++ > 0) return;
    gap.first = fmt::format("{}/{} at {} ({})", record.codelet.name, record.variant,
                            record.codelet.describe(sizes), reason);
}

std::vector<std::string> SkippedWork::describe() const {
    std::vector<std::string> lines;
    for (const auto& [device, gap] : of_device_) {
        lines.push_back(fmt::format("{} skipped {}{}", device, gap.first,
                                    gap.count > 1 ? " and " + counted(gap.count - 1, "more size") : ""));
    }
    return lines;
}

}  // namespace perfcal
