#pragma once

#include <string>

#include "core/records.h"
#include "db/sqlite.h"

namespace perfcal {

/// The `outcome` of a cell whose size was skipped.
inline constexpr const char* skipped_outcome = "skipped";

// Lists and maps are stored as JSON text, which SQLite's own functions can query.
// These exist for the types that columns.cpp lists.

template <class T>
std::string to_column(const T& value);

/// Throws `Error` if the text is not such a value.
template <class T>
T from_column(const std::string& text);

/// The same, and quicker: a database has millions.
Sizes sizes_from_column(std::string_view text);

/// Nothing for an id of 0, as a null reads.
std::optional<Build> read_build(Connection& connection, int64_t id);

template <NamedEnum Enum>
SqlValue name_column(Enum value) {
    return std::string(name_of(value));
}

/// Throws `Error` if the column's text is none of the enum's names.
template <NamedEnum Enum>
Enum named(const Rows& rows, int column) {
    const auto value = from_name<Enum>(rows.view(column));
    if (!value) throw Error("unknown value '{}'", rows.text(column));
    return *value;
}

/// Names the file and the row in whatever `read` throws.
template <class Read>
void reading_row(const std::filesystem::path& path, const char* table, int64_t id, Read read) {
    try {
        read();
    } catch (const Error& error) {
        throw Error("{}: {} {} is damaged ({}); restore the file from a backup", path.string(), table, id,
                    error.what());
    }
}

}  // namespace perfcal
