#pragma once

#include "core/records.h"
#include "db/sqlite.h"

namespace perfcal {

// The statements that the writers share. Those that make a row return its id.

int64_t insert_run(Connection& connection, const RunRecord& run);
void finish_run(Connection& connection, int64_t run_id, RunStatus status);
void delete_run(Connection& connection, int64_t run_id);
int64_t insert_series(Connection& connection, int64_t run_id, const SeriesRecord& series);
void insert_cell(Connection& connection, int64_t series_id, const CellRecord& cell);

int64_t insert_search(Connection& connection, int64_t run_id, const StoredSearch& search);
void insert_evaluation(Connection& connection, int64_t search_id, const EvaluationRecord& evaluation);

/// These store what is known only once the code has run, which may be after its row went in.
void update_series(Connection& connection, int64_t series_id, const SeriesRecord& series);
void update_search(Connection& connection, int64_t search_id, const SeriesRecord& record);

}  // namespace perfcal
