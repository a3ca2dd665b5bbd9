#pragma once

#include <functional>

#include "core/text.h"
#include "db/database.h"

namespace perfcal {

enum class ExitStatus { ok = 0, finding = 1, error = 2, incomplete = 3 };

/// An error outranks a finding, and that an incomplete result.
constexpr ExitStatus worse(ExitStatus a, ExitStatus b) {
    for (const ExitStatus status : {ExitStatus::error, ExitStatus::finding, ExitStatus::incomplete}) {
        if (a == status || b == status) return status;
    }
    return ExitStatus::ok;
}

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
