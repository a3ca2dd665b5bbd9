#include "models/comparison/comparison.h"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <set>

#include "core/transfer.h"
#include "models/comparison/devices.h"
#include "models/comparison/differences.h"
#include "models/comparison/verdict.h"
#include "models/fleet/node.h"

namespace perfcal {
namespace {

using Group = std::vector<const SeriesResults*>;

bool has_run(const SeriesResults* series) {
    return series != nullptr && (series->has_fault() || !series->times.empty());
}

const SeriesResults* counterpart(const SeriesRecord& record, const Group& earlier, const Group& later,
                                 const std::map<std::string, std::string>& device_ids) {
    // A copy between devices is named for its destination.
    const bool is_peer =
        record.codelet.name == name_of(TransferKind::peer) && device_ids.contains(record.variant);
    const std::string variant = is_peer ? plain_id(device_ids.at(record.variant)) : record.variant;
    for (const auto* series : later) {
        if (series->record.variant == variant && series->record.loaded == record.loaded) return series;
    }
    // A file need not name its variant.
    const bool is_unambiguous = earlier.size() == 1 && later.size() == 1 &&
                                (is_imported(record.device) || is_imported(later[0]->record.device));
    return is_unambiguous ? later[0] : nullptr;
}

std::vector<SeriesChange> pair_series(const RunComparison& comparison) {
    std::map<std::pair<std::string, std::string>, std::pair<Group, Group>> groups;
    for (const auto& series : comparison.after->series) {
        groups[{series.record.device.id, series.record.codelet.name}].second.push_back(&series);
    }
    const auto group_of = [&](const SeriesRecord& record) -> std::pair<Group, Group>& {
        return groups[{value_of(comparison.device_ids, record.device.id), record.codelet.name}];
    };
    for (const auto& series : comparison.before->series) group_of(series.record).first.push_back(&series);

    std::vector<SeriesChange> pairs;
    std::set<const SeriesResults*> paired;
    for (const auto& series : comparison.before->series) {
        const auto& [earlier, later] = group_of(series.record);
        pairs.push_back({{&series, counterpart(series.record, earlier, later, comparison.device_ids)}});
        paired.insert(pairs.back().after);
    }
    for (const auto& series : comparison.after->series) {
        if (!paired.contains(&series)) pairs.push_back({{nullptr, &series}});
    }
    return pairs;
}

bool fails_far_more_often(const SeriesResults& before, const SeriesResults& after) {
    if (before.trials <= before.failures || after.trials < after.failures) return false;
    const double rate = static_cast<double>(before.failures + 1) / static_cast<double>(before.trials + 1);
    const boost::math::binomial at_that_rate(static_cast<double>(after.trials), rate);
    return cdf(complement(at_that_rate, static_cast<double>(after.failures - 1))) < 1e-3;
}

/// An old fault must not cover for a worse one.
bool failed_alike(const SeriesResults& before, const SeriesResults& after) {
    if (!before.has_fault()) return false;
    const Failure& then = before.failure.value();
    const Failure& now = after.failure.value();
    const bool has_spread =
        volume(after.failed_at) < volume(before.failed_at) && before.has_passed_at(after.failed_at);
    const bool has_other_values = now.outcome == Outcome::wrong_result && now.cause != then.cause &&
                                  after.failed_at == before.failed_at &&
                                  after.failed_seed == before.failed_seed;
    return then.outcome == now.outcome && then.phase == now.phase && !has_spread && !has_other_values &&
           !fails_far_more_often(before, after);
}

SeriesStatus status_of(const SeriesChange& pair) {
    if (!has_run(pair.after)) return has_run(pair.before) ? SeriesStatus::missing : SeriesStatus::unmeasured;
    if (pair.after->has_fault()) {
        return pair.before != nullptr && failed_alike(*pair.before, *pair.after) ? SeriesStatus::known_failure
                                                                                 : SeriesStatus::new_failure;
    }
    if (!has_run(pair.before)) return SeriesStatus::added;
    if (!pair.before->has_fault()) return SeriesStatus::compared;
    const bool was_tried = pair.before->failure.value().phase <= Phase::compile ||
                           pair.after->has_passed_at(pair.before->failed_at);
    return was_tried ? SeriesStatus::fixed : SeriesStatus::unmeasured;
}

std::string why_not_run(const SeriesChange& pair, const RunComparison& comparison) {
    if (has_run(pair.after)) return "the new run did not try the size at which it failed";
    if (const auto* series =
            pair.status == SeriesStatus::missing || pair.after != nullptr ? pair.after : pair.before) {
        if (series->failure) return series->failure->cause;
        if (!series->skipped.empty()) return series->smallest_skip().second.reason;
    }
    const SeriesRecord& record = pair.record();
    if (auto reason = comparison.after->why_absent(record.codelet.name, record.device); !reason.empty())
        return reason;
    return comparison.device_ids.contains(record.device.id) ? "the new run did not measure it"
                                                            : "the new run has nothing on this device";
}

/// A series whose times say nothing at all is as good as missing. The host is never quite idle, so there
/// other users only make cells inconclusive.
void demote_if_untimed(SeriesChange& pair) {
    const auto is_busy = [](const CellChange& cell) { return cell.obstacle == InconclusiveReason::busy; };
    if (pair.cells.empty()) {
        pair.reason = "the two runs have no size in common on one clock and cache state";
    } else if (pair.record().device.resource != host_resource && std::ranges::all_of(pair.cells, is_busy)) {
        pair.reason = "the device was busy with others' work";
    } else {
        return;
    }
    pair.status = SeriesStatus::missing;
    std::erase_if(pair.cells, [](const CellChange& cell) { return !cell.may_be_slower; });
}

}  // namespace

RunComparison compare_runs(const RunSet& before, const RunSet& after, double share_of_risk) {
    RunComparison comparison{&before, &after, match_devices(before.devices(), after.devices())};
    comparison.series = pair_series(comparison);
    std::vector<SeriesTimes*> timed;
    for (auto& pair : comparison.series) {
        pair.status = status_of(pair);
        if (pair.status == SeriesStatus::compared) timed.push_back(&pair);
        if (pair.status == SeriesStatus::missing || pair.status == SeriesStatus::unmeasured)
            pair.reason = why_not_run(pair, comparison);
    }
    ComparisonSettings settings{.has_new_host_stack = may_change_host_speed(before.newest().record.system,
                                                                            after.newest().record.system)};
    settings.risk *= share_of_risk;
    compare_times(timed, settings);
    for (auto& pair : comparison.series) {
        if (pair.status == SeriesStatus::compared) demote_if_untimed(pair);
    }
    comparison.caveats = find_caveats(comparison);
    comparison.stack = find_stack_changes(comparison);
    decide_verdict(comparison);
    return comparison;
}

}  // namespace perfcal
