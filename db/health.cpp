// The health checks in a `Database`.

#include "db/columns.h"
#include "db/database.h"

namespace perfcal {
namespace {

HealthCheck read_check(const Rows& rows) {
    const auto number = [&](int column) {
        return rows.view(column).empty() ? std::nullopt : std::optional(rows.real(column));
    };
    return {rows.text(1),
            rows.text(2),
            number(3),
            number(4),
            rows.text(5),
            named<CheckStatus>(rows, 6),
            rows.text(7),
            rows.text(8),
            rows.integer(9) != 0,
            rows.integer(10) != 0};
}

}  // namespace

std::vector<StoredChecks> Database::read_checks(const std::vector<StoredRun>& runs) {
    std::vector<StoredChecks> all;
    if (!connection_) return all;
    const auto consistent_view = begin_read();
    for (const auto& run : runs) {
        StoredChecks stored{run};
        for (Rows rows = connection_->query("SELECT id, device, name, measured, expected, unit, status, "
                                            "cause, next_step, prevented, ignored "
                                            "FROM health WHERE run_id = ? ORDER BY id",
                                            {run.id});
             rows.next();) {
            reading_row(path_, "health", rows.integer(0), [&] { stored.checks.push_back(read_check(rows)); });
        }
        if (!stored.checks.empty() || run.record.kind == RunKind::check) all.push_back(std::move(stored));
    }
    return all;
}

void Database::write_checks(int64_t run_id, const std::vector<HealthCheck>& checks) {
    const auto number = [](const std::optional<double>& value) { return value ? SqlValue(*value) : nullptr; };
    Connection& connection = connection_.value();
    Transaction transaction(connection, Transaction::Kind::write);
    for (const auto& check : checks) {
        connection.run("INSERT INTO health VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                       {run_id, check.device, check.name, number(check.measured), number(check.expected),
                        check.unit, name_column(check.status), check.cause, check.next_step,
                        int64_t{check.was_prevented}, int64_t{check.is_ignored}});
    }
    transaction.commit();
}

}  // namespace perfcal
