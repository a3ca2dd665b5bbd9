#pragma once

#include <list>
#include <random>

#include "engine/qualification/turn.h"

namespace perfcal::engine {

/// Runs one plan of cells again and again, shuffled, in a fresh process on each device in turn.
///
/// The first round gives every series a small size, whatever the budget. Series that came without cells get
/// theirs in the second, when a process's own cost is known: as many as leave time for ten rounds or more.
/// That round also checks, untimed, sizes with every small remainder.
/// Rounds go on until the times are steady enough, or the budget ends.
class Qualifier {
public:
    Qualifier(Run& run, const QualifyRequest& request);

    void measure();

private:
    using Entry = std::pair<Series*, size_t>;  ///< a series and the index of one of its cells

    bool prepare(Series& series);
    int run_rounds();
    bool is_steady_enough() const;
    bool is_retired(const Entry& entry);
    std::vector<Entry> order_of(const DeviceHandle& device, int round);
    void take_turn(Turn& turn, int round, double share_s);
    bool measure(Turn& turn, const Entry& entry);

    void ramp_up(Turn& turn, double seconds);
    bool add_cell(Turn& turn, Series& series, const Cell& cell);
    std::vector<Cell> remainders_of(Series& series);
    void check_remainders(Turn& turn, double seconds);

    void diagnose_faults(const DeviceHandle& device);
    void soak(int round);
    void soak_turn(Turn& turn, int round);

    Run& run_;
    const QualifyRequest& request_;
    Budget budget_;
    std::mt19937 random_;
    std::list<DeviceHandle> devices_;

    struct Visits {
        int count = 0;
        double last_s = 0;
        Costs least_costs;
    };
    std::map<Entry, Visits> visits_;
    std::set<const Series*> diagnosed_;
    std::set<const Series*> pinned_;  ///< whose sizes the user has named
};

}  // namespace perfcal::engine
