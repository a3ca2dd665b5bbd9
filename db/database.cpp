#include "db/database.h"

#include <array>
#include <fstream>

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

/// Reads the header without SQLite, which would replay or checkpoint another program's journal.
/// Returns false if the file is missing or empty.
bool has_our_header(const fs::path& path) {
    if (!fs::exists(path)) return false;
    if (!fs::is_regular_file(path)) {
        throw Error("{} is not a file; name a database file", path.string());
    }
    std::ifstream file(path, std::ios::binary);
    if (!file) throw Error("{} cannot be read; check its permissions", path.string());
    std::array<unsigned char, 100> header{};
    if (file.read(reinterpret_cast<char*>(header.data()), header.size()).gcount() == 0) return false;
    const auto big_endian = [&](size_t at) {
        int64_t value = 0;
        for (size_t i = at; i < at + 4; ++i) value = value << 8 | header[i];
        return value;
    };
    if (header[0] == 0x1f && header[1] == 0x8b)
        throw Error("{0} is packed; if it is a shard, `perfcal merge {0}` adds it to a database",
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
    if (data.empty()) throw Error("HOME is not set; name the database by its path, or in PERFCAL_DB");
    return fs::path(data) / "perfcal" / "perfcal.db";
}

Database Database::open_for_writing(const fs::path& path) {
    // An absolute path is never taken for ":memory:" or a URI.
    Database database(fs::absolute(path));
    std::error_code error;
    if (!has_our_header(database.path_) && !fs::create_directories(database.path_.parent_path(), error) &&
        error) {
        throw Error("cannot make the folder of {}: {}; choose another file", path.string(), error.message());
    }
    // The journal stays in SQLite's default mode: WAL breaks on network file systems.
    Connection& connection = database.connection_.emplace(database.path_, true);
    Transaction transaction(connection, Transaction::Kind::write);
    if (!has_schema(connection, path)) create_schema(connection);
    transaction.commit();
    if (connection.run("PRAGMA user_version") < format_version) migrate(connection);
    connection.script("PRAGMA foreign_keys = ON");
    return database;
}

Database Database::open_for_reading(const fs::path& path) {
    Database database(fs::absolute(path));
    if (!has_our_header(database.path_)) return database;
    Connection& connection = database.connection_.emplace(database.path_, false);
    if (!has_schema(connection, path)) {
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
