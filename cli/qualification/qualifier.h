#pragma once

#include <list>
#include <random>

#include "cli/qualification/station.h"

namespace perfcal {

/// Runs one plan of cells again and again, shuffled, in a fresh process on each device in turn.
///
/// The first round gives every series a small size, whatever the budget. Series that came without cells get
/// theirs in the second, when a process's own cost is known: as many as leave time for ten rounds or more.
/// That round also checks, untimed, sizes with every small remainder.
/// Rounds go on until the times are steady enough, or the budget ends.
class Qualifier {
public:
    Qualifier(const Session& session, const QualifyOptions& options, const Workbench& bench);

    void run(std::deque<Series>& all);

private:
    using Entry = std::pair<Series*, size_t>;  ///< a series and the index of one of its cells

    void prepare(Station& station, Series& series);
    void take_turn(Station& station, int round, double share_s);
    std::vector<Entry> order_of(const Station& station, int round);
    void ramp_up(Station& station, double until);
    bool add_cell(Station& station, Series& series, const Cell& cell);
    bool scout(Station& station, Series& series, const Cell& cell);
    Visit run_once(Station& station, Series& series, const Cell& cell, const Sampling& sampling);
    std::vector<Cell> remainders_of(Series& series);
    void check_remainders(Station& station, double seconds);
    bool measure(Station& station, const Entry& entry);
    void diagnose(Station& station);
    void soak(int round);
    bool soak_turn(Station& station, int round);
    void run_rounds();
    bool is_steady_enough() const;
    bool is_retired(const Entry& entry);

    const Session& session_;
    const QualifyOptions& options_;
    const Workbench& bench_;
    Visitor visitor_;
    std::mt19937 random_;
    std::list<Station> stations_;

    struct Visits {
        int count = 0;
        double last_s = 0;
        Costs least_costs;
    };
    std::map<Entry, Visits> visits_;
    std::set<const Series*> diagnosed_;
    std::set<const Series*> pinned_;  ///< whose sizes the user has named
};

}  // namespace perfcal
