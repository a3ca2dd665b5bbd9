#pragma once

#include <list>

#include "cli/measuring/session.h"
#include "cli/measuring/visitor.h"

namespace perfcal {

/// Measures series within the budget, and stores each result as it comes.
///
/// Every series first gets one small size, which is owed to it whatever the budget. Then the devices take
/// turns with the time that is left. Only one works at a time, so none disturbs another.
class Runner {
public:
    /// What a session needs to run its series in this way.
    static Workflow workflow(Session& session, RunKind kind,
                             std::function<void(std::deque<Series>&)> adjust = {});

    /// `end` is on the clock of `now_s`.
    Runner(Session& session, const Workbench& bench, double end);

    /// The series come device by device.
    void run(const std::vector<Series*>& all);

private:
    /// A device with its worker and its series.
    struct Station {
        explicit Station(const DeviceInfo& info) : device(info), worker(worker_for(info)) {}

        /// Its claim on the budget.
        double weight() const;

        const DeviceInfo& device;
        Worker worker;
        std::vector<Series*> series;
        std::vector<Failure> failed_starts;  ///< since the last time that it started
    };

    void plan_sizes(Series& series);
    void measure_first_size(Station& station, Series& series);
    void run_campaign(Station& station);
    double fair_share(const Station& station) const;

    /// What fitting its models will add to the wall time.
    double fitting_seconds(const Series& series) const;

    void make_up_for_timeout();
    void measure(Station& station, Series& series, const Cell& cell, double sampling_s);
    void store(Series& series, const CellRecord& cell);

    Database& database_;
    const CalibrateOptions& options_;
    uint32_t seed_;
    const Workbench& bench_;
    int fitting_threads_;
    Visitor visitor_;
    std::list<Station> stations_;
};

}  // namespace perfcal
