#pragma once

#include "engine/health/host_loop.h"
#include "engine/health/load_test.h"
#include "engine/health/plan.h"

namespace perfcal::engine {

/// All that a check does on one device, and what it has found so far.
class DeviceCheck {
public:
    /// `all` are the run's, with this one. Where several are the same hardware, one is its `lead`, and
    /// answers for its sensors and its load. `for_peers` is null unless its back end has peer copies.
    DeviceCheck(Run& run, DeviceHandle& own_handle, DeviceHandle* for_peers,
                const std::list<DeviceCheck>& all, bool own_is_lead);

    /// Those whose host code must be compiled first.
    std::vector<Series*> all_series();

    /// In two steps, so that several devices can be busy at once.
    void start_memory_test(double seconds);
    void finish_memory_test();

    /// One trial of everything.
    std::vector<ShortJob> first_jobs(const Budget& budget);

    /// Another of each rate that is in doubt; none once all are settled.
    std::vector<ShortJob> second_looks(const Budget& budget);

    /// Nothing unless it is a lead that has a product to run.
    std::optional<ShortJob> load_job(double seconds, double more_s);

    /// Blank if the device does not answer.
    Sensors read_sensors();

    std::vector<HealthCheck> checks() const;

    DeviceHandle& handle;
    const bool is_lead;

private:
    struct Test {
        std::string name;
        const RatedCodelet* rated;
        Ladder ladder;
    };

    const DeviceInfo& info() const { return handle.info; }
    bool is_twin_of(const DeviceCheck& other) const;
    bool has_memory_test() const;
    ShortJob job_of(Test& test, const Budget& budget);
    double nvlink_gb_per_s(const Test& test) const;
    RateJudgement judge(const Test& test) const;
    HealthCheck judge_memory_test() const;
    std::optional<RateJudgement> judge_clock() const;
    void add_state_checks(std::vector<HealthCheck>& checks) const;

    Run& run_;
    const std::list<DeviceCheck>& all_;
    std::list<Test> tests_;
    std::map<HostLoop::Kind, HostLoop> loops_;
    std::optional<LoadTest> load_;
    std::optional<Answer> memory_test_;
    std::optional<Sensors> sensors_;  ///< the latest
    std::optional<Failure> sensor_failure_;
    PcieLink busiest_link_;
};

}  // namespace perfcal::engine
