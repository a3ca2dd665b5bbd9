#pragma once

#include <string>

#include "core/codelet_info.h"
#include "core/device_info.h"

namespace perfcal {

/// The `outcome` of a cell whose size was skipped.
inline constexpr const char* skipped_outcome = "skipped";

// Lists and maps are stored as JSON text, which SQLite's own functions can query.
// These exist for `Sizes`, `Properties`, `Topology`, and vectors of `SizeRange` and `BufferInfo`.

template <class T>
std::string to_column(const T& value);

/// Throws `Error` if the text is not such a value.
template <class T>
T from_column(const std::string& text);

}  // namespace perfcal
