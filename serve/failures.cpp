#include "serve/failures.h"

#include <algorithm>

namespace perfcal {
namespace {

/// Its environment variables do not count: a wrong result may have nothing to do with them.
bool is_same_code(const SeriesResults& a, const SeriesResults& b) {
    return a.host == b.host && is_same_variant(a.record, b.record) && has_same_binary(a.record, b.record);
}

bool is_wrong(const SeriesResults& series) {
    return series.failure && series.failure->outcome == Outcome::wrong_result;
}

bool is_open(const Group& group, Group::const_iterator failed) {
    return (*failed)->has_fault() && std::none_of(failed + 1, group.end(), [&](const SeriesResults* later) {
               return passes_where_other_failed(*later, **failed);
           });
}

/// Current code comes before stale code, and then whichever ran last.
bool is_superseded_by_wrong_code(const Group& group, const SeriesResults& subject, Staleness& staleness) {
    const auto last_run = std::find_if(group.rbegin(), group.rend(),
                                       [&](const auto* each) { return is_same_code(*each, subject); });
    for (auto other = group.begin(); other != group.end(); ++other) {
        const SeriesResults& failed = **other;
        if (!is_wrong(failed) || failed.host != subject.host ||
            failed.record.variant != subject.record.variant || is_same_code(failed, subject) ||
            !is_open(group, other))
            continue;
        if (std::pair(staleness.reason(failed).empty(), other) >=
            std::pair(staleness.reason(subject).empty(), last_run.base()))
            return true;
    }
    return false;
}

}  // namespace

bool passes_where_other_failed(const SeriesResults& series, const SeriesResults& failed) {
    const Sizes& sizes = failed.failed_at;
    // Where the first variant is absent, another is held only against itself.
    const bool has_same_oracle =
        value_of(series.record.details, held_against) == value_of(failed.record.details, held_against);
    return !series.failure && is_same_code(series, failed) && (has_same_oracle || !is_wrong(failed)) &&
           series.record.tuning.at(sizes) == failed.record.tuning.at(sizes) && series.has_passed_at(sizes);
}

Group open_failures(const Group& group, const SeriesResults& subject) {
    Group failures;
    for (auto each = group.begin(); each != group.end(); ++each) {
        if ((*each)->has_fault() && is_same_code(**each, subject) && is_open(group, each))
            failures.push_back(*each);
    }
    return failures;
}

const SeriesResults* open_failure(const Group& group, const SeriesResults& subject) {
    const SeriesResults* gravest = nullptr;
    for (const auto* failed : open_failures(group, subject)) {
        if (ran_same_code(failed->record, subject.record, failed->failed_at) &&
            (gravest == nullptr || is_wrong(*failed) || !is_wrong(*gravest)))
            gravest = failed;
    }
    return gravest;
}

std::set<Configuration> wrong_configurations(const Group& group, const SeriesResults& subject,
                                             Staleness& staleness) {
    const std::vector<Configuration> own = subject.record.tuning.configurations();
    if (is_superseded_by_wrong_code(group, subject, staleness)) return {own.begin(), own.end()};
    std::set<Configuration> wrong;
    for (const auto* failed : open_failures(group, subject)) {
        const Configuration& configuration = failed->record.tuning.at(failed->failed_at);
        if (is_wrong(*failed) && std::ranges::count(own, configuration) != 0) wrong.insert(configuration);
    }
    return wrong;
}

}  // namespace perfcal
