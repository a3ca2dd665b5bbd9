#pragma once

#include "db/database.h"
#include "engine/device_handle.h"
#include "engine/request.h"
#include "engine/series.h"

namespace perfcal::engine {

/// Measures series for their models within a budget, and stores each result as it comes.
///
/// Every series first gets one small size, and one with an earlier model a spot check, whatever the budget.
/// Then the devices take turns with the time that is left. Only one works at a time, so none disturbs
/// another.
class Calibrator {
public:
    /// The series come device by device.
    Calibrator(Run& run, const std::vector<Series*>& all, const Budget& budget);

    /// Measures what has no current model.
    void measure_what_is_needed();

    /// The same, whatever is stored.
    void measure_all();

private:
    void prepare();
    void plan_sizes(Series& series);
    void measure_first_size(DeviceHandle& device, Series& series);
    void check_spot(DeviceHandle& device, Series& series, int round);
    void drop_current();

    void take_turn(DeviceHandle& device);
    void measure_chosen_sizes(DeviceHandle& device, double share_of_turn);
    bool read_power(DeviceHandle& device, Series& series, const Budget& budget);
    double turn_s(const DeviceHandle& device) const;

    /// What fitting its models will add to the wall time.
    double fitting_s(const Series& series) const;

    Visit visit(DeviceHandle& device, Series& series, const Cell& cell, const Sampling& sampling);
    void keep(Series& series, const Visit& visit);
    void store(Series& series, const CellRecord& cell);

    Run& run_;
    const Request& request_;
    const std::vector<Series*> all_;
    Budget budget_;
    std::list<DeviceHandle> devices_;                ///< that have yet to finish their turn
    std::optional<bool> is_host_shared_;             ///< in the turn of a device that has all its cores
    std::map<Series*, std::vector<Visit>> pending_;  ///< until it is known whether they only confirm a model
};

/// Gives each series the served model of its code, if there is one, and says why it must be measured if that
/// will not do. The others need only a spot check.
void find_earlier_models(Database& database, const std::vector<Series*>& all, const Request& request);

}  // namespace perfcal::engine
