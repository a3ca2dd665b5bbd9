#pragma once

#include "db/database.h"
#include "db/inserts.h"

namespace perfcal {

/// Adds a whole run in one transaction: without `commit`, the database is as it was.
class ImportWriter {
public:
    explicit ImportWriter(Database& database)
        : connection_(database.connection_.value()), transaction_(connection_, Transaction::Kind::write) {}

    /// False if the database has a run with its `uuid`.
    bool begin_run(const RunRecord& run) {
        if (connection_.run("SELECT count(*) FROM run WHERE uuid = ?", {run.uuid}) != 0) return false;
        run_id_ = insert_run(connection_, run);
        return true;
    }

    void add(const StoredSearch& search) {
        const int64_t search_id = insert_search(connection_, run_id_, search);
        for (const auto& evaluation : search.evaluations)
            insert_evaluation(connection_, search_id, evaluation);
    }

    void begin_series(const SeriesRecord& series) {
        series_id_ = insert_series(connection_, run_id_, series);
    }

    /// To the series that was begun last.
    void add(const CellRecord& cell) { insert_cell(connection_, series_id_, cell); }

    int64_t run_id() const { return run_id_; }

    void commit() {
        finish_run(connection_, run_id_, RunStatus::complete);
        transaction_.commit();
    }

private:
    Connection& connection_;
    Transaction transaction_;
    int64_t run_id_ = 0;
    int64_t series_id_ = 0;
};

}  // namespace perfcal
