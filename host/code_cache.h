#pragma once

#include <filesystem>
#include <string_view>

namespace perfcal {

// Compiled code and large files' fingerprints, kept from one command to the next in perfcal/code under
// $XDG_CACHE_HOME or ~/.cache. Nothing depends on it: if it cannot be read or written, the work is done
// again. A key names everything that the entry was made from.

/// Empty if there is none, or it is damaged.
std::string read_cached_code(std::string_view key);

void cache_code(std::string_view key, std::string_view bytes);

/// Removes what has been unused for longest, until the cache is within its limit.
void trim_code_cache();

/// Whether the folder that holds this cache, and the drivers' too, can be written.
bool can_write_caches();

}  // namespace perfcal
