#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace perfcal {

/// Hands a user's file to `take` piece by piece, unpacked if it is gzipped, so that a huge or endless one can
/// be refused before it is all read. Throws `Error`; `format`, such as "CSV", is for its message.
void read_in_chunks(const std::filesystem::path& path, std::string_view format,
                    const std::function<void(std::string_view)>& take);

/// Its first few kilobytes, unpacked; none if it is not a regular file, which could not be read again.
std::string start_of(const std::filesystem::path& path);

bool is_gzipped(const std::filesystem::path& path);

/// Throws `Error` if a regular file is over 2 GiB once unpacked, and keeps none of it in memory to find out.
void require_fair_size(const std::filesystem::path& path);

std::string gzipped(std::string_view bytes);

}  // namespace perfcal
