#pragma once

#include <list>

#include "cli/measuring/session.h"
#include "cli/measuring/visitor.h"
#include "host/host_load.h"

namespace perfcal {

/// Measures series within the budget, and stores each result as it comes.
///
/// Every series first gets one small size, and one with a current model a spot check; those are owed whatever
/// the budget. Then the devices take turns with the time that is left. Only one works at a time, so none
/// disturbs another.
class Runner {
public:
    /// What a session needs to run its series in this way.
    static Workflow workflow(Session& session, RunKind kind,
                             std::function<void(std::deque<Series>&)> adjust = {});

    /// `end` is on the clock of `now_s`.
    Runner(Session& session, const Workbench& bench, double end);

    /// Measures what has no current model. The series come device by device.
    void renew(const std::vector<Series*>& all);

    /// The same, whatever is stored.
    void run(const std::vector<Series*>& all);

private:
    /// A device with its worker and its series.
    struct Station {
        /// Its claim on the budget.
        double weight() const;

        const DeviceInfo& device;
        std::unique_ptr<Worker> worker;
        std::vector<Series*> series;
        FailedStarts failed_starts;         ///< since the last time that it started
        std::optional<HostLoad> host_load;  ///< if the device has all the host's cores
        bool is_host_shared = false;
    };

    void prepare(const std::vector<Series*>& all);
    void plan_sizes(Series& series);
    void measure_first_size(Station& station, Series& series);
    void check_spots(Station& station);
    void check_spot(Station& station, Series& series, int round);
    void retire_current();
    void take_turn(Station& station);
    void run_chooser(Station& station, double share);
    bool read_power(Station& station, Series& series, double end);
    double fair_share(const Station& station) const;

    /// What fitting its models will add to the wall time.
    double fitting_seconds(const Series& series) const;

    void make_up_for_timeout();
    Visit visit(Station& station, Series& series, const Cell& cell, const Sampling& sampling);
    void keep(Series& series, const Visit& visit);
    void store(Series& series, const CellRecord& cell);

    Session& session_;
    const CalibrateOptions& options_;
    const Workbench& bench_;
    int fitting_threads_;
    Visitor visitor_;
    std::list<Station> stations_;
    std::map<Series*, std::vector<Visit>> held_;  ///< until it is known whether they only confirm a model
};

}  // namespace perfcal
