#include "db/sqlite.h"

#include <sqlite3.h>

#include <cerrno>

#include "core/error.h"
#include "core/text.h"

namespace perfcal {
namespace {

sqlite3_file* file_of(sqlite3* handle) {
    sqlite3_file* file = nullptr;
    sqlite3_file_control(handle, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return file;
}

const char* remedy_for(int status) {
    switch (status & 0xff) {
        case SQLITE_FULL:
        case SQLITE_IOERR: return "check free space and quotas; what was committed is intact";
        case SQLITE_BUSY: return "another program holds it; try again when that has finished";
        case SQLITE_CORRUPT:
        case SQLITE_NOTADB: return "restore it from a backup, or choose another file";
        default: return "check that it and its folder are writable, or choose another file";
    }
}

void check(sqlite3* handle, int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
    const char* path = sqlite3_db_filename(handle, "main");
    if (sqlite3_extended_errcode(handle) == SQLITE_READONLY_ROLLBACK)
        throw Error(
            "{0} is being written, or a write was cut short; try again, or copy it and {0}-journal to a "
            "local folder, and use the copy",
            path);
    const std::string message = fmt::format("{}: {}; {}", path, sqlite3_errmsg(handle), remedy_for(status));
    if (status == SQLITE_BUSY) throw DatabaseBusy("{}", message);
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB) throw DatabaseCorrupt("{}", message);
    throw Error("{}", message);
}

struct Binder {
    sqlite3_stmt* statement;
    int index;

    int operator()(std::nullptr_t /*null*/) const { return sqlite3_bind_null(statement, index); }
    int operator()(int64_t value) const { return sqlite3_bind_int64(statement, index, value); }
    int operator()(double value) const { return sqlite3_bind_double(statement, index, value); }
    int operator()(const std::string& value) const {
        return sqlite3_bind_text64(statement, index, value.data(), value.size(), SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    }
    int operator()(std::span<const std::byte> value) const {
        return sqlite3_bind_blob64(statement, index, value.data(), value.size(), SQLITE_TRANSIENT);
    }
};

}  // namespace

void stop_sqlite_statistics() {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

Rows::~Rows() {
    sqlite3_reset(statement_.get());
    sqlite3_clear_bindings(statement_.get());
}

bool Rows::next() {
    const int status = sqlite3_step(statement_.get());
    check(sqlite3_db_handle(statement_.get()), status);
    return status == SQLITE_ROW;
}

int64_t Rows::integer(int column) const {
    return sqlite3_column_int64(statement_.get(), column);
}

double Rows::real(int column) const {
    return sqlite3_column_double(statement_.get(), column);
}

std::string_view Rows::view(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
    if (bytes == nullptr) return "";
    return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement_.get(), column))};
}

Connection::Connection(const std::string& path, Mode mode, bool uses_locks)
    : handle_(nullptr, sqlite3_close_v2) {
    const int access = mode == Mode::read     ? SQLITE_OPEN_READONLY
                       : mode == Mode::create ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE
                                              : SQLITE_OPEN_READWRITE;
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(path.c_str(), &handle, access | SQLITE_OPEN_NOMUTEX,
                                       uses_locks ? nullptr : "unix-none");
    handle_.reset(handle);
    if (status != SQLITE_OK) throw Error("{}: {}; {}", path, sqlite3_errstr(status), remedy_for(status));
    set_busy_timeout();
    // Views and triggers are programs, and a file may come from anywhere.
    for (const int option :
         {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_TRUSTED_SCHEMA})
        sqlite3_db_config(handle, option, 0, nullptr);
}

bool Connection::has_locks() const {
    // SQLite itself takes NFS's "no locks available" for another program's lock, and would wait.
    sqlite3_file* file = file_of(handle_.get());
    errno = 0;
    if (file->pMethods->xLock(file, SQLITE_LOCK_SHARED) != SQLITE_OK)
        return errno != ENOSYS && errno != ENOLCK && errno != EOPNOTSUPP && errno != EINVAL;
    file->pMethods->xUnlock(file, SQLITE_LOCK_NONE);
    return true;
}

std::string Connection::start_of_file(size_t bytes) const {
    sqlite3_file* file = file_of(handle_.get());
    sqlite3_int64 size = 0;
    file->pMethods->xFileSize(file, &size);
    std::string start(size > 0 ? bytes : 0, '\0');
    file->pMethods->xRead(file, start.data(), static_cast<int>(start.size()), 0);
    return start;
}

Connection Connection::temporary_copy() const {
    Connection copy("", Mode::create);
    if (sqlite3_backup* backup = sqlite3_backup_init(copy.handle_.get(), "main", handle_.get(), "main")) {
        const int status = sqlite3_backup_step(backup, -1);
        sqlite3_backup_finish(backup);
        check(copy.handle_.get(), status);
    }
    check(copy.handle_.get(), sqlite3_errcode(copy.handle_.get()));
    return copy;
}

void Connection::set_busy_timeout(int milliseconds) {
    sqlite3_busy_timeout(handle_.get(), milliseconds);
}

void Connection::script(const std::string& sql) {
    check(handle_.get(), sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

Rows Connection::query(const char* sql, const std::vector<SqlValue>& values) {
    std::shared_ptr<sqlite3_stmt>& kept = statements_[sql];
    // One that a query still holds is left to that query.
    if (kept.use_count() != 1) {
        sqlite3_stmt* prepared = nullptr;
        check(handle_.get(), sqlite3_prepare_v2(handle_.get(), sql, -1, &prepared, nullptr));
        kept.reset(prepared, sqlite3_finalize);
    }
    int index = 0;
    for (const auto& value : values) check(handle_.get(), std::visit(Binder{kept.get(), ++index}, value));
    return Rows(kept);
}

int64_t Connection::run(const char* sql, const std::vector<SqlValue>& values) {
    int64_t result = 0;
    for (Rows rows = query(sql, values); rows.next();) result = rows.integer(0);
    return result;
}

Transaction::Transaction(Connection& connection, Kind kind) : connection_(connection), kind_(kind) {
    // A writer takes its whole lock at once, so that it is never refused halfway.
    connection.script(kind == Kind::write ? "BEGIN EXCLUSIVE" : "SAVEPOINT reading");
}

Transaction::~Transaction() {
    try {
        if (is_open_) connection_.script(kind_ == Kind::write ? "ROLLBACK" : "RELEASE reading");
    } catch (const Error&) {
        // SQLite has already rolled back, as it does after a full disk.
    }
}

void Transaction::commit() {
    connection_.script("COMMIT");
    is_open_ = false;
}

}  // namespace perfcal
