#pragma once

#include <set>

#include "core/stopwatch.h"
#include "db/database.h"

namespace perfcal {

/// Appends one run to a database as it goes. Cells wait in memory and go in together, in short
/// transactions, so that neither the disk nor other writers are held up by each one.
class RunWriter {
public:
    RunWriter(Database& database, const RunRecord& run);

    /// `series` must outlive this object, and identifies the series by its address.
    void add(const SeriesRecord& series, CellRecord cell);

    /// The same for a search, whose own `evaluations` are not read.
    void add(const StoredSearch& search, EvaluationRecord evaluation);

    /// Has the series' `details` stored again, after a change that came with no cell.
    void update(const SeriesRecord& series) { changed_.insert(&series); }

    /// Stores the series' waiting cells. Any more that are added under its address are a new series.
    void close(const SeriesRecord& series);

    /// Commits the waiting cells if the last commit was a second ago or more.
    void commit_if_due();

    void finish(RunStatus status);

    int64_t run_id() const { return run_id_; }

private:
    void commit();
    void try_commit();

    Connection& connection_;
    int64_t run_id_;
    std::map<const SeriesRecord*, int64_t> series_ids_;
    std::vector<std::pair<const SeriesRecord*, CellRecord>> waiting_;
    std::set<const SeriesRecord*> changed_;
    std::map<const StoredSearch*, int64_t> search_ids_;
    std::vector<std::pair<const StoredSearch*, EvaluationRecord>> waiting_evaluations_;
    Stopwatch since_commit_;
};

}  // namespace perfcal
