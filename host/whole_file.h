#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

namespace perfcal {

using Contents = std::function<void(std::ostream&)>;

/// Writes a file that the user named, whole or not at all, and never over a database. Throws `Error`.
void write_whole_file(const std::filesystem::path& path, const Contents& write);
void write_whole_file(const std::filesystem::path& path, std::string_view text);

/// The same, for a file that `make` writes by the name that it is given.
void make_whole_file(const std::filesystem::path& path,
                     const std::function<void(const std::filesystem::path&)>& make);

/// Throws `Error` now for a file that those would refuse after much work.
void require_writable(const std::filesystem::path& path);

}  // namespace perfcal
