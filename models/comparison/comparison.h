#pragma once

#include "models/comparison/run_set.h"
#include "models/comparison/times.h"

namespace perfcal {

enum class Verdict { pass, incomplete, regression };
constexpr auto names(Verdict /*tag*/) {
    return std::array{"pass", "incomplete", "regression"};
}

/// What became of a series.
enum class SeriesStatus {
    compared,
    new_failure,
    known_failure,  ///< it failed in the same way before
    fixed,
    missing,     ///< it ran before, and could not be measured now
    added,       ///< it is sound, and has nothing to be compared with
    unmeasured,  ///< on both sides, or where it once failed
};

/// `before` or `after` is null where that side lacks the series.
struct SeriesChange : SeriesTimes {
    SeriesStatus status = SeriesStatus::compared;
    std::string reason;  ///< why it is missing or unmeasured

    const SeriesRecord& record() const { return (after != nullptr ? after : before)->record; }
};

struct Difference {
    std::string what;
    std::string before;
    std::string after;
    std::vector<std::string> devices;  ///< empty if it is the whole system's
};

/// It points into the two sets.
struct RunComparison {
    const RunSet* before = nullptr;
    const RunSet* after = nullptr;
    std::map<std::string, std::string> device_ids;  ///< from earlier to later
    std::vector<std::string> caveats;               ///< what makes the two sides less than comparable
    std::vector<Difference> stack;
    std::vector<SeriesChange> series;
    Verdict verdict = Verdict::pass;
    std::vector<std::string> shortfalls;  ///< why it is incomplete, besides the series that are missing

    void fall_short(std::string reason);
};

/// `share_of_risk` is for one of several comparisons that are read together.
RunComparison compare_runs(const RunSet& before, const RunSet& after, double share_of_risk = 1);

}  // namespace perfcal
