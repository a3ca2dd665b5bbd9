#include "db/database.h"

#include <unistd.h>

#include "core/error.h"
#include "core/text.h"
#include "db/schema.h"

namespace perfcal {
namespace {

namespace fs = std::filesystem;

void require_our_format(const fs::path& path, int64_t application, int64_t version) {
    if (application != application_id) {
        throw Error("{} is not a perfcal database, and was left untouched; choose another file",
                    path.string());
    }
    if (version < 1)
        throw DatabaseCorrupt("{} has no format number; restore it from a backup", path.string());
    if (version > format_version) {
        throw Error(
            "{} has format {}, newer than this perfcal's {}, and was left untouched; upgrade perfcal, or "
            "choose another file",
            path.string(), version, format_version);
    }
}

/// Throws unless it is a file that can be read, or is missing.
bool is_there(const fs::path& path) {
    if (!fs::exists(path)) return false;
    if (!fs::is_regular_file(path)) throw Error("{} is not a file; name a database file", path.string());
    if (access(path.c_str(), R_OK) != 0)
        throw Error("{} cannot be read; check its permissions", path.string());
    return true;
}

/// Reads the header without a statement, which would replay or checkpoint another program's journal.
/// Returns false if the file is empty.
bool has_our_header(const Connection& connection, const fs::path& path) {
    const std::string header = connection.start_of_file(100);
    if (header.empty()) return false;
    const auto big_endian = [&](size_t at) {
        int64_t value = 0;
        for (size_t i = at; i < at + 4; ++i) value = value << 8 | static_cast<unsigned char>(header[i]);
        return value;
    };
    if (header.starts_with("\x1f\x8b"))
        throw Error("{0} is gzipped; if it is a shard, `perfcal merge {0}` adds it to a database",
                    path.string());
    require_our_format(path, big_endian(68), big_endian(60));
    return true;
}

/// Under a lock, unlike the header: a run that was creating the file may have finished or died since.
bool has_schema(Connection& connection, const fs::path& path) {
    if (connection.run("SELECT count(*) FROM sqlite_schema") == 0) return false;
    require_our_format(path, connection.run("PRAGMA application_id"), connection.run("PRAGMA user_version"));
    return true;
}

}  // namespace

fs::path default_database_path() {
    if (const std::string chosen = environment("PERFCAL_DB"); !chosen.empty()) return chosen;
    const std::string home = environment("HOME");
    const std::string data = environment("XDG_DATA_HOME", home.empty() ? "" : home + "/.local/share");
    if (data.empty())
        throw Error("HOME is not set, so there is no default database; give its path, or set PERFCAL_DB");
    return fs::path(data) / "perfcal" / "perfcal.db";
}

Database Database::open_for_writing(const fs::path& path, bool is_private) {
    // An absolute path is never taken for ":memory:" or a URI.
    Database database(fs::absolute(path));
    std::error_code error;
    if (!is_there(database.path_) && !fs::create_directories(database.path_.parent_path(), error) && error) {
        throw Error("cannot make the folder of {}: {}; choose another file", path.string(), error.message());
    }
    // The journal stays in SQLite's default mode: WAL breaks on network file systems.
    Connection& connection =
        database.connection_.emplace(database.path_, Connection::Mode::create, !is_private);
    const bool has_contents = has_our_header(connection, database.path_);
    if (!connection.has_locks()) {
        const std::string local = "/tmp/" + database.path_.filename().string();
        throw Error(
            "{0} is on a file system without locks, where two writers would corrupt it; {1}run this again "
            "with --db {2}, and then: cp {2} {3}",
            database.path_.string(), has_contents ? fmt::format("copy it to {}, ", shell_word(local)) : "",
            shell_word(local), shell_word(database.path_.string()));
    }
    Transaction transaction(connection, Transaction::Kind::write);
    if (!has_schema(connection, path)) create_schema(connection);
    transaction.commit();
    if (connection.run("PRAGMA user_version") < format_version) migrate(connection);
    connection.script("PRAGMA foreign_keys = ON");
    return database;
}

Database Database::open_for_reading(const fs::path& path) {
    Database database(fs::absolute(path));
    if (!is_there(database.path_)) return database;
    // A reader asks for write access too, to roll back what a killed writer left; SQLite settles for less.
    // Without locks, it could not tell that writer from one that is at work on another node.
    Connection& connection = database.connection_.emplace(database.path_, Connection::Mode::open);
    if (!connection.has_locks())
        connection = Connection(database.path_, Connection::Mode::read, /*uses_locks=*/false);
    if (!has_our_header(connection, database.path_) || !has_schema(connection, path)) {
        database.connection_.reset();
        return database;
    }
    // The file may be read-only, or still in use by an older perfcal.
    if (connection.run("PRAGMA user_version") < format_version)
        migrate(connection = connection.temporary_copy());
    connection.script("PRAGMA query_only = ON");
    return database;
}

}  // namespace perfcal
