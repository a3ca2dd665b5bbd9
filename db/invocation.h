#pragma once

#include <functional>

#include "core/text.h"
#include "db/database.h"

namespace perfcal {

/// What the libraries know of the command that calls them. They print nothing themselves.
struct Invocation {
    std::string database;  ///< as `--db` gave it; empty for the default
    std::string command_line;
    std::function<void(std::string_view)> warn = [](std::string_view /*message*/) {};

    std::filesystem::path database_path() const {
        return database.empty() ? default_database_path() : std::filesystem::path(database);
    }

    /// A command for the user to run next, with `--db` if this one had it.
    std::string on_this_database(const std::string& command) const {
        return database.empty() ? command : command + " --db " + shell_word(database);
    }
};

}  // namespace perfcal
