// `Connection::copy_into`. A merge copies millions of rows, and one statement that inserts them all keeps its
// place in each tree, where one for each row would search from the roots. So the other connection's query is
// shown to this one as a virtual table.

#include <sqlite3.h>

#include <array>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "db/sqlite.h"

namespace perfcal {
namespace {

constexpr int most_copied_columns = 32;
constexpr const char* copied_rows = "perfcal_copied_rows";

struct RowSource : sqlite3_vtab {
    sqlite3_stmt* statement = nullptr;
    Rows* rows = nullptr;
    std::array<const std::function<int64_t(int64_t)>*, most_copied_columns> renumber{};
    bool has_row = false;
    std::exception_ptr error;  ///< which must not pass through SQLite
    sqlite3_vtab_cursor cursor{};
};

RowSource& source_of(sqlite3_vtab_cursor* cursor) {
    return *static_cast<RowSource*>(cursor->pVtab);
}

std::string column_names(int count) {
    std::vector<std::string> names;
    for (int i = 0; i < count; ++i) names.push_back(fmt::format("c{}", i));
    return join(names, ", ");
}

int next_source_row(sqlite3_vtab_cursor* cursor) try {
    source_of(cursor).has_row = source_of(cursor).rows->next();
    return SQLITE_OK;
} catch (...) {
    source_of(cursor).error = std::current_exception();
    return SQLITE_ERROR;
}

int give_column(sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) try {
    const RowSource& source = source_of(cursor);
    sqlite3_value* value = sqlite3_column_value(source.statement, column);
    const auto* renumber = source.renumber[column];
    const int type = sqlite3_value_type(value);
    const void* bytes = type == SQLITE_TEXT || type == SQLITE_BLOB ? sqlite3_value_blob(value) : nullptr;
    // The bytes last until the next row, so they need no copy.
    if (renumber != nullptr && type != SQLITE_NULL) {
        sqlite3_result_int64(result, (*renumber)(sqlite3_value_int64(value)));
    } else if (bytes != nullptr && type == SQLITE_TEXT) {
        sqlite3_result_text(result, static_cast<const char*>(bytes), sqlite3_value_bytes(value),
                            SQLITE_STATIC);
    } else if (bytes != nullptr) {
        sqlite3_result_blob(result, bytes, sqlite3_value_bytes(value), SQLITE_STATIC);
    } else if (type != SQLITE_NULL) {
        sqlite3_result_value(result, value);
    }
    return SQLITE_OK;
} catch (...) {
    source_of(cursor).error = std::current_exception();
    return SQLITE_ERROR;
}

const sqlite3_module row_source_module{
    .xConnect =
        [](sqlite3* handle, void* source, int /*count*/, const char* const* /*arguments*/,
           sqlite3_vtab** table, char** /*error*/) {
            *table = static_cast<RowSource*>(source);
            static const std::string columns =
                fmt::format("CREATE TABLE x ({})", column_names(most_copied_columns));
            return sqlite3_declare_vtab(handle, columns.c_str());
        },
    .xBestIndex = [](sqlite3_vtab* /*table*/, sqlite3_index_info* /*plan*/) { return SQLITE_OK; },
    .xDisconnect = [](sqlite3_vtab* /*table*/) { return SQLITE_OK; },
    .xOpen =
        [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
            *cursor = &static_cast<RowSource*>(table)->cursor;
            return SQLITE_OK;
        },
    .xClose = [](sqlite3_vtab_cursor* /*cursor*/) { return SQLITE_OK; },
    .xFilter = [](sqlite3_vtab_cursor* cursor, int /*plan*/, const char* /*name*/, int /*count*/,
                  sqlite3_value** /*values*/) { return next_source_row(cursor); },
    .xNext = next_source_row,
    .xEof = [](sqlite3_vtab_cursor* cursor) { return source_of(cursor).has_row ? 0 : 1; },
    .xColumn = give_column,
};

}  // namespace

void Connection::copy_into(const std::string& table, Rows rows, const Renumbering& renumbering) {
    if (row_source_ == nullptr) {
        row_source_ = new RowSource();
        sqlite3_create_module_v2(handle_.get(), copied_rows, &row_source_module, row_source_,
                                 [](void* owned) { delete static_cast<RowSource*>(owned); });
    }
    auto& source = *static_cast<RowSource*>(row_source_);
    source.rows = &rows;
    source.statement = rows.statement_.get();
    source.renumber = {};
    for (const auto& [column, renumber] : renumbering) source.renumber.at(column) = &renumber;
    // FAIL, since the transaction is rolled back anyway, and to undo one statement would take a journal.
    const std::string insertion =
        fmt::format("INSERT OR FAIL INTO {} SELECT {} FROM {}", table,
                    column_names(sqlite3_column_count(source.statement)), copied_rows);
    try {
        run(insertion.c_str());
    } catch (...) {
        if (source.error) std::rethrow_exception(std::exchange(source.error, nullptr));
        throw;
    }
}

}  // namespace perfcal
