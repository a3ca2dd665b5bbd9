#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/error.h"

struct sqlite3;
struct sqlite3_stmt;

namespace perfcal {

using SqlValue = std::variant<std::nullptr_t, int64_t, double, std::string, std::span<const std::byte>>;

/// Another connection held the lock for longer than this one's busy timeout.
struct DatabaseBusy : Error {
    using Error::Error;
};

/// The file is not a sound SQLite database.
struct DatabaseCorrupt : Error {
    using Error::Error;
};

/// Turns off SQLite's count of its memory, whose one lock all threads wait on. It holds for the whole
/// process, so only a program may call it, first of all, and never the library.
void stop_sqlite_statistics();

/// The current row of a query.
class Rows {
public:
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;
    ~Rows();

    /// Moves to the next row; false after the last.
    bool next();

    int64_t integer(int column) const;
    double real(int column) const;
    std::string text(int column) const { return std::string(view(column)); }

    /// A text's or a blob's bytes, until the next row.
    std::string_view view(int column) const;

private:
    friend class Connection;
    explicit Rows(std::shared_ptr<sqlite3_stmt> statement) : statement_(std::move(statement)) {}

    std::shared_ptr<sqlite3_stmt> statement_;
};

/// An SQLite connection. Values reach SQL only as bound parameters. Errors are thrown as `Error`.
class Connection {
public:
    enum class Mode { create, open, read };

    /// It reads nothing yet.
    Connection(const std::string& path, Mode mode, bool uses_locks = true);

    /// Whether its file system has them. Ask before any statement.
    bool has_locks() const;

    /// Filled up with zeros; empty if the file is. A program that opened and closed the file itself would
    /// lose the locks of all its connections.
    std::string start_of_file(size_t bytes) const;

    /// Of the whole database. It goes with its connection.
    Connection temporary_copy() const;

    /// How long to wait for a lock.
    void set_busy_timeout(int milliseconds = 600'000);

    /// Runs statements that take no values.
    void script(const std::string& sql);

    Rows query(const char* sql, const std::vector<SqlValue>& values = {});

    /// Runs one statement to its end. Returns the first column of its last row, or 0.
    int64_t run(const char* sql, const std::vector<SqlValue>& values = {});

    /// What becomes of the ids in some columns, by their places.
    using Renumbering = std::map<int, std::function<int64_t(int64_t)>>;

    /// Inserts rows of another connection, which have all the table's columns.
    void copy_into(const std::string& table, Rows rows, const Renumbering& renumbering);

private:
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
    std::map<std::string, std::shared_ptr<sqlite3_stmt>> statements_;  ///< preparing costs more than running
    void* row_source_ = nullptr;  ///< for `copy_into`; the handle owns it
};

/// One that writes rolls back unless committed. One that reads may lie within another.
class Transaction {
public:
    enum class Kind { read, write };

    Transaction(Connection& connection, Kind kind);
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;
    ~Transaction();

    void commit();

private:
    Connection& connection_;
    Kind kind_;
    bool is_open_ = true;
};

}  // namespace perfcal
