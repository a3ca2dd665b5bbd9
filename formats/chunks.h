#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace perfcal {

/// Hands a user's file to `take` piece by piece, so that a huge or endless one can be refused before it is
/// all read. Throws `Error`; `format`, such as "CSV", is for its message.
void read_in_chunks(const std::filesystem::path& path, std::string_view format,
                    const std::function<void(std::string_view)>& take);

}  // namespace perfcal
