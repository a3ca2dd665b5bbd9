#pragma once

#include "engine/run.h"

namespace perfcal::engine {

/// Tells whether other programs are using a device, and waits for them for a while.
class LoadMonitor {
public:
    LoadMonitor(Run& run, const DeviceInfo& device, Worker& worker);

    /// For work that needs several cards. They count as one that is busy if any is.
    void watch_too(const DeviceInfo& device) { cards_.insert(device.identity.resource); }

    /// As far as the time for waiting lasts, which is for the whole run. Then it watches anew.
    void wait_until_free();

    /// Returns false, without waiting, if that time is spent.
    bool wait_a_moment();

    void restart();
    double seconds() const { return run_.executor.now_s() - start_s_; }

    /// The share of the device that others have used since the restart; 0 also if it is too little to matter
    /// or to tell. Of a GPU it is 0 or 1, as the last wait found it.
    double load();

private:
    bool is_in_use(const std::string& card);
    double others_s() const { return run_.executor.others_cpu_seconds() - worker_.cpu_seconds(); }

    Run& run_;
    const DeviceInfo& device_;
    Worker& worker_;
    std::set<std::string> cards_{device_.identity.resource};
    double waiting_s_;
    double waiting_for_host_s_;
    bool was_busy_ = true;
    double start_s_ = 0;
    double others_at_start_s_ = 0;
};

}  // namespace perfcal::engine
