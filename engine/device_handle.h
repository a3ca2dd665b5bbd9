#pragma once

#include <list>

#include "engine/load_monitor.h"
#include "engine/oracle_runner.h"

namespace perfcal::engine {

/// A cell that has been run.
struct Visit {
    CellRecord record;
    Costs costs;  ///< if it was measured

    const Failure* failure() const { return std::get_if<Failure>(&record.result); }
    const Skipped* skipped() const { return std::get_if<Skipped>(&record.result); }
    bool is_measured() const { return std::holds_alternative<Measurement>(record.result); }
};

/// A device with its worker and its series. Every workflow runs its cells through one of these. A back end's
/// peer copies have one to themselves, so that one worker opens each card once for them all.
class DeviceHandle {
public:
    /// Once `budget` ends, work is cut off. `tick` is called while it waits; by default it is the run's.
    /// Unless it is given a worker, it has a new one.
    DeviceHandle(Run& run, const DeviceInfo& device, const Budget& budget, const Tick& tick = {},
                 const std::shared_ptr<Worker>& warm_worker = nullptr);

    /// Notes in the series what the worker learnt of its code, but adds no result to it. Unless `widens` is
    /// false, the cell may be checked again with wide integers.
    Visit measure(Series& series, const Cell& cell, const Sampling& sampling, uint32_t seed,
                  bool widens = true);

    /// The same in two steps, so that several devices can be busy at once. `receive` waits a moment at most.
    void send(Series& series, const Cell& cell, const Sampling& sampling, uint32_t seed, bool widens = true);
    std::optional<Visit> receive(bool may_wait);

    double reference_timeout_s() const;

    /// Null unless the series' device has twice in a row failed to start. More tries would only keep
    /// everything else waiting.
    const Failure* start_failure(const Series& series);

    bool is_for_peer_copies() const { return !members.empty() && members.front()->is_peer_copy(); }

    const DeviceInfo& info;  ///< for peer copies, the first device that they start from
    std::vector<Series*> members;
    const std::shared_ptr<Worker> worker;
    LoadMonitor monitor;
    double timeout_s;  ///< these two start as the request's
    double compile_timeout_s;

    /// For a search, in which wrong results are common. An accelerator's kernel cannot spoil its worker's
    /// data.
    bool outlives_wrong_results = false;

private:
    struct Sent {
        Series* series = nullptr;
        Cell cell;
        CellRequest request;
        bool widens = true;
        Deadlines deadlines;
        std::optional<Answer>
            early_answer;  ///< of its compiler or its oracle; then the worker has not been asked
        double oracle_s = 0;
    };

    Deadlines deadlines(const Series& series, const Cell& cell) const;
    void send_to_worker(const Series& series, const Variant* variant, const CellRequest& request);
    bool prepare_retry(const Answer& answer);
    Visit read_answer(const Sent& sent, Answer answer);
    void check_wide_integers(Sent sent, Visit& visit);

    Run& run_;
    const Budget& budget_;
    Tick tick_;
    Sent sent_;
    OracleRunner oracle_;
    std::map<const DeviceInfo*, std::vector<Failure>> failed_starts_;  ///< in a row
    /// The variant that has run in each library, by process, codelet and library.
    std::map<std::tuple<int, std::string, std::string>, std::string> library_users_;
};

/// One for each device of the series, which come device by device, and then those for peer copies.
std::list<DeviceHandle> handles_for(Run& run, const std::vector<Series*>& all, const Budget& budget);

/// Of all their series.
double weight_of(const std::list<DeviceHandle>& handles);

/// What to store for a series all of whose sizes were skipped.
CellRecord nothing_fits(const Series& series);

}  // namespace perfcal::engine
