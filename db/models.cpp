// `Database`'s fitted models.

#include "db/columns.h"
#include "db/database.h"
#include "models/fitting/fit.h"

namespace perfcal {
namespace {

std::vector<SqlValue> values_of(const ModelKey& key) {
    return {key.series_id, name_column(key.clock), name_column(key.cache), int64_t{fit_version},
            key.inputs,    key.last_cell_id};
}

}  // namespace

std::optional<StoredModel> Database::read_model(const ModelKey& key) {
    if (!connection_) return std::nullopt;
    Rows rows = connection_->query(
        "SELECT inputs, report, time_table FROM model WHERE series_id = ? AND clock = ? AND cache = ? "
        "AND fit_version = ? AND iif(?5 = '', last_cell_id >= ?6, inputs = ?5)",
        values_of(key));
    if (!rows.next()) return std::nullopt;
    StoredModel model{key, rows.text(1), rows.text(2)};
    model.key.inputs = rows.text(0);
    return model;
}

void Database::write_models(const std::vector<StoredModel>& models) {
    Connection& connection = connection_.value();
    Transaction transaction(connection, Transaction::Kind::write);
    for (const auto& model : models) {
        std::vector<SqlValue> row = values_of(model.key);
        row.insert(row.end(), {model.report, std::as_bytes(std::span(model.table))});
        // Of two commands that fit at once, the one that saw more cells may finish first.
        connection.run(
            "INSERT INTO model VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
            "SET fit_version = ?4, inputs = ?5, last_cell_id = ?6, report = ?7, time_table = ?8 "
            "WHERE last_cell_id <= ?6 OR last_cell_id NOT IN (SELECT id FROM cell)",
            row);
        connection.run("UPDATE series SET serves = TRUE WHERE id = ? AND NOT serves", {model.key.series_id});
        for (const int64_t id : model.older_series)
            connection.run("DELETE FROM model WHERE series_id = ? AND clock = ? AND cache = ?",
                           {id, row[1], row[2]});
    }
    // Only now: a series may be old in one pool and the newest of another.
    for (const auto& model : models) {
        for (const int64_t id : model.older_series) {
            connection.run(
                "UPDATE series SET serves = FALSE WHERE id = ? AND serves AND id NOT IN (SELECT series_id "
                "FROM model)",
                {id});
        }
    }
    transaction.commit();
}

}  // namespace perfcal
