#pragma once

#include "db/database.h"
#include "engine/request.h"
#include "engine/series.h"
#include "models/comparison/run_set.h"

namespace perfcal::engine {

/// The plan of an earlier run, to be run again.
class Repeat {
public:
    /// Narrows `earlier` to the codelets and devices that `asked` names, if any. Throws `Error` if nothing is
    /// left.
    Repeat(RunSet& earlier, Request asked, const QualifyRequest& qualifying, Database& database);

    /// For all that is left, with the earlier run's seed, budget and timeout unless others were given.
    const Request& request() const { return request_; }

    /// Drops the series that the earlier run lacks, and gives the others its sizes and configurations.
    /// Returns why those that cannot be run again cannot.
    std::vector<Absence> apply(std::deque<Series>& all, const Inventory& inventory) const;

    /// The `--device` words that mean none of the earlier run's devices.
    const std::vector<std::string>& unmatched_devices() const { return unmatched_devices_; }

private:
    const RunSet& earlier_;
    Request request_;
    std::set<std::string> added_;  ///< codelets that were named, and are not the earlier run's
    std::vector<Absence> absent_;
    std::vector<std::string> unmatched_devices_;
};

/// Which of an earlier run's series each of today's is, whatever its device's id has become.
struct Pairing {
    Pairing(const RunSet& earlier, const std::deque<Series>& all);

    std::vector<const SeriesResults*> earlier_of;  ///< by place in `all`; null where there is none
    std::set<std::string> devices;                 ///< today's ids of the earlier run's devices
};

/// Gives the series the values of its tunables that an earlier one had.
void adopt_configuration(Series& series, const SeriesRecord& earlier);

/// What to select to run the series' codelet again. Throws `Error` if it is gone or broken.
std::string word_for(const SeriesRecord& record);

}  // namespace perfcal::engine
