#pragma once

#include <list>
#include <set>

#include "cli/measuring/visitor.h"

namespace perfcal {

/// Compiles configurations of one series ahead of their evaluations, several at once.
class Compilers {
public:
    /// The limit on a compilation, in `limits`, tightens as it learns how long they take.
    Compilers(Series series, const Topology& topology, CalibrateOptions& limits, Visitor& visitor, Tick tick);

    /// How many it compiles at once.
    size_t width() const { return width_; }

    /// Queues it, unless it is done or under way.
    void start(const Configuration& configuration);

    /// Waits for one of those, which have been started. On a device that runs on the compilers' cores, it
    /// waits for everything and returns them all, so that no timing is disturbed.
    std::vector<Configuration> wait_for_any(const std::vector<Configuration>& wanted);

    void compile(const std::vector<Configuration>& all);

    bool is_done(const Configuration& configuration) const { return done_.contains(configuration); }

    /// Null unless it is known not to compile.
    const Failure* failure_of(const Configuration& configuration) const;

    /// How long the last one took.
    double usual_s() const { return usual_s_; }

    /// Drops what is queued. What is under way goes on, since a new worker takes longer to start.
    void cancel() { queue_.clear(); }

    void stop();

private:
    struct Slot {
        explicit Slot(const DeviceInfo& device) : worker(executable_for(device)) {}

        Worker worker;
        std::optional<Configuration> task;
        Stopwatch since_start;
    };

    const Series& with(const Configuration& configuration);
    void advance();
    void compile_on_host();
    void look_at(Slot& slot);
    void note(const Configuration& configuration, const std::optional<Failure>& failure, double seconds);

    Series series_;
    CalibrateOptions& limits_;
    const double asked_limit_s_;
    Visitor& visitor_;
    Tick tick_;
    bool is_beside_timing_;
    size_t width_;
    std::deque<Configuration> queue_;
    std::list<Slot> slots_;
    std::set<Configuration> done_;
    std::map<Configuration, Failure> failures_;
    double usual_s_ = 0;
    double slowest_s_ = 0;
};

}  // namespace perfcal
