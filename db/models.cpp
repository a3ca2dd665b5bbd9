// `Database`'s fitted models.

#include "db/database.h"

namespace perfcal {
namespace {

std::vector<SqlValue> values_of(const ModelKey& key) {
    return {key.series_id, std::string(name_of(key.clock)), std::string(name_of(key.cache)), key.inputs};
}

}  // namespace

std::optional<StoredModel> Database::read_model(const ModelKey& key) {
    if (!connection_) return std::nullopt;
    Rows rows = connection_->query(
        "SELECT last_cell_id, report, time_table FROM model "
        "WHERE series_id = ? AND clock = ? AND cache = ? AND inputs = ?",
        values_of(key));
    if (!rows.next()) return std::nullopt;
    return StoredModel{key, rows.integer(0), rows.text(1), rows.text(2)};
}

void Database::write_models(const std::vector<StoredModel>& models) {
    Connection& connection = connection_.value();
    Transaction transaction(connection, Transaction::Kind::write);
    for (const auto& model : models) {
        std::vector<SqlValue> row = values_of(model.key);
        row.insert(row.end(), {model.last_cell_id, model.report, std::as_bytes(std::span(model.table))});
        // Of two commands that fit at once, the one that saw more cells may finish first.
        connection.run(
            "INSERT INTO model VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
            "SET inputs = ?4, last_cell_id = ?5, report = ?6, time_table = ?7 "
            "WHERE last_cell_id <= ?5 OR last_cell_id > (SELECT max(id) FROM cell)",
            row);
    }
    transaction.commit();
}

}  // namespace perfcal
