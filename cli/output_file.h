#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

namespace perfcal {

/// Writes a file that the user named, whole or not at all, and never over the database. Throws `Error`.
void write_whole_file(const std::filesystem::path& path, const std::filesystem::path& database,
                      const std::function<void(std::ostream&)>& write);

/// The same, for a file that `make` writes by the name that it is given.
void make_whole_file(const std::filesystem::path& path,
                     const std::function<void(const std::filesystem::path&)>& make);

}  // namespace perfcal
