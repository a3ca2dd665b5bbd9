#include "core/activity.h"

#include <algorithm>
#include <utility>

#include "core/stopwatch.h"

namespace perfcal {
namespace {

struct ThreadTimes {
    double& balance() { return activity_times.at(static_cast<size_t>(current)); }

    /// Returns the activity that ends.
    Activity turn_to(Activity next) {
        balance() += std::exchange(watch, {}).seconds();
        return std::exchange(current, next);
    }

    ActivityTimes activity_times{};
    Activity current = Activity::other;
    Stopwatch watch;
};

thread_local ThreadTimes thread_times;

}  // namespace

ActivityTimer::ActivityTimer(Activity activity) : outer_(thread_times.turn_to(activity)) {}

ActivityTimer::~ActivityTimer() {
    thread_times.turn_to(outer_);
}

ActivityTimes take_activity_times() {
    thread_times.turn_to(thread_times.current);
    // The other process may have worked while this one's time went to something else.
    for (double& seconds : thread_times.activity_times) seconds = std::max(0.0, seconds);
    return std::exchange(thread_times.activity_times, {});
}

void itemise(const ActivityTimes& items) {
    for (size_t i = 0; i < items.size(); ++i) {
        thread_times.activity_times.at(i) += items.at(i);
        thread_times.balance() -= items.at(i);
    }
}

}  // namespace perfcal
