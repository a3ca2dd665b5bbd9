// Checking, copying and shrinking a `Database`.

#include "db/columns.h"
#include "db/database.h"
#include "db/inserts.h"
#include "db/schema.h"

namespace perfcal {
namespace {

constexpr size_t most_complaints = 10;

/// Each gives a sentence for what it finds, and is run only if those before it found nothing.
constexpr std::array structural_checks{
    R"(SELECT 'a row of ' || "table" || ' refers to a ' || parent || ' that is not there' FROM pragma_foreign_key_check)",
    "SELECT 'the samples of cell ' || cell_id || ' do not match their tags' FROM timing "
    "WHERE length(samples_us) != 4 * length(tags) OR length(tags) = 0",
    "SELECT 'the table home needs one row' WHERE (SELECT count(*) FROM home) != 1",
};

}  // namespace

std::vector<std::string> Database::find_damage(const RunViewer& see, bool had_a_checksum) {
    std::vector<std::string> complaints;
    if (!connection_) return complaints;
    try {
        const auto consistent_view = begin_read();
        if (const std::string table = first_altered_table(*connection_); !table.empty())
            return {fmt::format("the table {} is absent, or has other columns than its format", table)};
        std::vector<const char*> checks{
            had_a_checksum ? "SELECT * FROM pragma_quick_check WHERE quick_check != 'ok'"
                           : "SELECT * FROM pragma_integrity_check WHERE integrity_check != 'ok'"};
        checks.insert(checks.end(), structural_checks.begin(), structural_checks.end());
        for (const char* check : checks) {
            for (Rows rows = connection_->query(check); complaints.size() < most_complaints && rows.next();)
                complaints.push_back(rows.text(0));
            if (!complaints.empty()) return complaints;
        }
        for (const auto& run : read_runs()) {
            const std::vector<SeriesResults> series = read_series_of_runs({run.id});
            if (see) see(run, series);
            read_checks({run});
        }
        for (Rows rows = connection_->query(
                 "SELECT DISTINCT name, variant FROM search JOIN codelet ON codelet.id = codelet_id");
             rows.next();) {
            read_searches(rows.text(0), rows.text(1));
        }
    } catch (const DatabaseBusy&) {
        throw;
    } catch (const Error& error) {
        complaints.emplace_back(error.what());
    }
    return complaints;
}

void Database::copy_to(const std::filesystem::path& file) {
    Connection& connection = connection_.value();
    const int64_t was_query_only = connection.run("PRAGMA query_only");
    connection.script("PRAGMA query_only = OFF");
    connection.run("VACUUM INTO ?", {std::filesystem::absolute(file).string()});
    connection.script(fmt::format("PRAGMA query_only = {}", was_query_only));
}

void Database::delete_runs(const std::vector<int64_t>& run_ids) {
    Connection& connection = connection_.value();
    Transaction transaction(connection, Transaction::Kind::write);
    for (const int64_t id : run_ids) delete_run(connection, id);
    for (const char* table : {"codelet", "hardware", "stack", "build"}) {
        connection.script(
            fmt::format("DELETE FROM {0} WHERE id IN (SELECT id FROM {0} EXCEPT SELECT {0}_id FROM series "
                        "EXCEPT SELECT {0}_id FROM search)",
                        table));
    }
    transaction.commit();
}

void Database::forget_models(Clock clock) {
    connection_.value().run("DELETE FROM model WHERE clock = ?", {name_column(clock)});
}

void Database::compact() {
    connection_.value().script("VACUUM");
}

}  // namespace perfcal
