#pragma once

#include <functional>
#include <random>

#include "models/model.h"
#include "models/points.h"

namespace perfcal {

/// Says whether a variant can run at those sizes; if it is empty, it can at all.
using SizeFilter = std::function<bool(const Sizes&)>;

/// With fewer sizes, a model that is wrong over a quarter of its range would often pass.
inline constexpr int fewest_checks = 8;

/// What a validation measures: up to `count` sizes inside the table's range that it has not seen, spread at
/// random on log axes, and a few that it has. Where hardly any is left unseen, it takes all that it has.
std::vector<Sizes> validation_sizes(const TimeTable& table, const std::vector<SizeRange>& ranges, int count,
                                    std::mt19937_64& random, const SizeFilter& allows = {});

/// A prediction beside the times that were then measured.
struct Check {
    Sizes sizes;
    Estimate predicted;
    std::vector<double> times_us;  ///< of each visit, the undisturbed first; at least one
    bool is_disturbed = false;     ///< in every visit, so it can tell nothing of the model
};

/// Processes on a shared machine differ by less than this factor for no reason.
inline constexpr double least_drift = 1.1;

enum class Drift { none, slower, faster };
constexpr auto names(Drift /*tag*/) {
    return std::array{"none", "slower", "faster"};
}

/// The one rule by which times contradict a prediction: all of them lie on one side of its interval, and by
/// more than processes differ for no reason.
Drift side_missed(const Estimate& predicted, const std::vector<double>& times_us);

/// A measured size at which one visit tells whether a model still holds.
struct SpotCheck {
    Sizes sizes;
    Estimate expected;   ///< its interval is widened to what one visit may take
    double scatter = 1;  ///< the factor by which the model's own visits differed
};

/// Times are steady unless the host's cores or memory, which others share, do much of the work.
SpotCheck spot_check_at(const Sizes& sizes, const Points& points, const TimeTable& table, bool is_steady);

/// For spot checks on the same cores. What neighbours did to some models while they were measured, they may
/// do to any.
void share_scatter(const std::vector<SpotCheck*>& spots);

/// Of first visits, as a user's one run would see them.
struct Score {
    Accuracy error;
    double coverage = 0;  ///< the share of times inside their intervals
    double shift = 0;     ///< the median of time over prediction, less 1
};

/// Needs one check at least.
Score score(const std::vector<Check>& checks);

/// Whether a median error, cross-validated or validated, is too large for the model to be relied on.
bool is_far_off(double median_error);

enum class Validity { holds, too_few_sizes, poor_coverage, large_errors, drift };
constexpr auto names(Validity /*tag*/) {
    return std::array{"holds", "too_few_sizes", "poor_coverage", "large_errors", "drift"};
}

struct Validation {
    std::vector<Check> checks;  ///< without the sizes that were measured again only to tell drift
    Drift drift = Drift::none;
    Validity validity = Validity::too_few_sizes;

    /// Whether it has shown that the model does not hold.
    bool refutes() const { return validity > Validity::too_few_sizes; }
};

/// Whether a model holds, by the times of one validation.
Validation validate_model(const TimeTable& table, const std::vector<SizeRange>& ranges,
                          const std::vector<const StoredTime*>& times, const SizeFilter& allows = {});

}  // namespace perfcal
