#pragma once

#include <list>

#include "bench/supervisor/worker.h"
#include "cli/calibration/jobs.h"
#include "cli/commands/commands.h"
#include "cli/terminal/progress.h"
#include "db/run_writer.h"
#include "models/planning/campaign.h"

namespace perfcal {

/// Measures series within the budget, and stores each result as it comes.
///
/// Every series first gets one small size, which is owed to it whatever the budget. Then the devices take
/// turns with the time that is left. Only one works at a time, so none disturbs another.
class Runner {
public:
    /// `end` is when the budget ends (see `now_s`). `tick` is called often, and may throw to stop the run.
    Runner(const CalibrateOptions& options, const Topology& topology, uint32_t seed, double end,
           RunWriter& writer, Progress& progress, Tick tick);

    void run(std::deque<Series>& all);

private:
    /// A device with its worker and its series.
    struct Station {
        explicit Station(const DeviceInfo& info);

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
    Deadlines deadlines(const Series& series, const Cell& cell) const;
    void store(Series& series, const CellRecord& cell);

    const CalibrateOptions& options_;
    uint32_t seed_;
    double end_;
    int timeouts_ = 0;
    RunWriter& writer_;
    Progress& progress_;
    Tick tick_;
    int fitting_threads_;
    Jobs jobs_;
    std::list<Station> stations_;
};

}  // namespace perfcal
