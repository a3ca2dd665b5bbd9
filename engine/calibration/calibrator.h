#pragma once

#include "db/database.h"
#include "engine/calibration/allocator.h"
#include "engine/overlap.h"
#include "engine/request.h"
#include "engine/series.h"

namespace perfcal::engine {

/// Measures series for their models within a budget, and stores each result as it comes.
///
/// Every series first gets one small size, and one with an earlier model a spot check, whatever the budget.
/// After a short first look at each, the devices take turns, each for as long as the `Allocator` finds its
/// cells worth the time.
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
    void measure_first_sizes();
    ShortJob first_size_job(DeviceHandle& device, Series& series);
    void check_spot(DeviceHandle& device, Series& series, int round);
    void drop_current();

    void take_first_look(Allocator& allocator);
    void test_twins();
    std::optional<std::pair<Cell, Sampling>> twin_test(Series& series, int visits);
    void settle_twin(DeviceHandle& device, Series& series);
    void take_turn(DeviceHandle& device, Allocator& allocator);
    void begin_turn(DeviceHandle& device);
    void measure_chosen_sizes(DeviceHandle& device, Allocator& allocator, const std::optional<Budget>& turn);
    std::vector<Series*> metered_of(const DeviceHandle& device) const;
    bool read_power(DeviceHandle& device, Series& series, const Budget& budget);

    /// Its part of what is left, before anything is known of its series.
    double even_part_s(const DeviceHandle& device) const;

    /// What fitting its models will add to the wall time.
    double fitting_s(const Series& series) const;

    Visit visit(DeviceHandle& device, Series& series, const Cell& cell, const Sampling& sampling);
    void keep(Series& series, const Visit& visit);
    void store(Series& series, const CellRecord& cell);

    Run& run_;
    const Request& request_;
    const std::vector<Series*> all_;
    Budget budget_;
    std::list<DeviceHandle> devices_;  ///< that have yet to finish their turn
    double for_energy_s_ = 0;          ///< kept from the choice of sizes
    bool have_leads_ended_ = false;
    std::optional<bool> is_host_shared_;             ///< in the turn of a device that has all its cores
    std::map<Series*, std::vector<Visit>> pending_;  ///< until it is known whether they only confirm a model
};

/// Gives each series the served model of its code, if there is one, and says why it must be measured if that
/// will not do. The others need only a spot check.
void find_earlier_models(Database& database, const std::vector<Series*>& all, const Request& request);

}  // namespace perfcal::engine
