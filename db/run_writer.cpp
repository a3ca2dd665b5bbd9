#include "db/run_writer.h"

#include "core/activity.h"
#include "db/inserts.h"

namespace perfcal {

RunWriter::RunWriter(Database& database, const RunRecord& run)
    : connection_(database.connection_.value()), run_id_(insert_run(connection_, run)) {}

void RunWriter::add(const SeriesRecord& series, CellRecord cell) {
    const bool is_failure = std::holds_alternative<Failure>(cell.result);
    waiting_.emplace_back(&series, std::move(cell));
    // A driver that has just failed may take the machine down next.
    is_failure ? try_commit() : commit_if_due();
}

void RunWriter::add(const StoredSearch& search, EvaluationRecord evaluation) {
    const bool is_failure = evaluation.failure.has_value();
    waiting_evaluations_.emplace_back(&search, std::move(evaluation));
    is_failure ? try_commit() : commit_if_due();
}

void RunWriter::close(const SeriesRecord& series) {
    commit();
    series_ids_.erase(&series);
}

void RunWriter::commit_if_due() {
    if (since_commit_.seconds() >= 1) try_commit();
}

void RunWriter::try_commit() {
    connection_.set_busy_timeout(50);
    try {
        commit();
    } catch (const DatabaseBusy&) {
        since_commit_ = {};  // the cells wait, and the measuring goes on
    }
    connection_.set_busy_timeout();
}

void RunWriter::finish(RunStatus status) {
    commit();
    finish_run(connection_, run_id_, status);
}

void RunWriter::commit() {
    if (waiting_.empty() && waiting_evaluations_.empty() && changed_.empty()) return;
    const ActivityTimer timer(Activity::database);
    Transaction transaction(connection_, Transaction::Kind::write);
    for (const auto& [series, cell] : waiting_) {
        if (!series_ids_.contains(series)) series_ids_[series] = insert_series(connection_, run_id_, *series);
        insert_cell(connection_, series_ids_.at(series), cell);
        changed_.insert(series);
    }
    std::set<const StoredSearch*> searches;
    for (const auto& [search, evaluation] : waiting_evaluations_) {
        if (!search_ids_.contains(search)) search_ids_[search] = insert_search(connection_, run_id_, *search);
        insert_evaluation(connection_, search_ids_.at(search), evaluation);
        searches.insert(search);
    }
    for (const auto* series : changed_) update_series(connection_, series_ids_.at(series), *series);
    for (const auto* search : searches) update_search(connection_, search_ids_.at(search), search->record);
    transaction.commit();
    waiting_.clear();
    waiting_evaluations_.clear();
    changed_.clear();
    since_commit_ = {};
}

}  // namespace perfcal
