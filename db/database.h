#pragma once

#include <filesystem>
#include <optional>

#include "core/records.h"
#include "db/sqlite.h"

namespace perfcal {

/// $PERFCAL_DB, else perfcal/perfcal.db under $XDG_DATA_HOME or ~/.local/share.
std::filesystem::path default_database_path();

/// A perfcal database. A file that is something else, or is newer, is refused with `Error` and left
/// untouched.
class Database {
public:
    /// Creates the file and its folder if need be.
    static Database open_for_writing(const std::filesystem::path& path);

    /// A missing or empty file reads as a database with nothing in it, and is not created.
    static Database open_for_reading(const std::filesystem::path& path);

    /// Every series with its results, oldest first; or only those of the named codelets.
    std::vector<SeriesResults> read_series(const std::vector<std::string>& codelets = {});

    /// Each codelet that has been measured, with the manifest that it last came from.
    std::map<std::string, std::string> read_manifests();

private:
    friend class RunWriter;
    explicit Database(std::filesystem::path path) : path_(std::move(path)) {}

    std::filesystem::path path_;
    std::optional<Connection> connection_;
};

}  // namespace perfcal
