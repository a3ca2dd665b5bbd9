#pragma once

#include "core/names.h"

namespace perfcal {

/// What a command's wall time goes to.
enum class Activity {
    finding_devices,
    compiling,
    starting_workers,
    loading_kernels,
    allocating,
    making_inputs,
    references,
    checked_executions,
    checking,
    timed_executions,
    between_samples,
    energy,
    waiting_for_workers,
    choosing_sizes,
    database,
    stopping_workers,
    fitting,
    other,
};
constexpr auto names(Activity /*tag*/) {
    return std::array{"finding_devices",
                      "compiling",
                      "starting_workers",
                      "loading_kernels",
                      "allocating",
                      "making_inputs",
                      "references",
                      "checked_executions",
                      "checking",
                      "timed_executions",
                      "between_samples",
                      "energy",
                      "waiting_for_workers",
                      "choosing_sizes",
                      "database",
                      "stopping_workers",
                      "fitting",
                      "other"};
}

/// Seconds, for each activity.
using ActivityTimes = std::array<double, names(Activity{}).size()>;

/// Counts this thread's time towards an activity while it lives, but for what newer ones count.
class ActivityTimer {
public:
    explicit ActivityTimer(Activity activity);
    ActivityTimer(const ActivityTimer&) = delete;
    ActivityTimer& operator=(const ActivityTimer&) = delete;
    ~ActivityTimer();

private:
    Activity outer_;
};

/// This thread's time since the last call.
ActivityTimes take_activity_times();

/// Says what another process did during the current activity, which counts that much less.
void itemise(const ActivityTimes& items);

}  // namespace perfcal
