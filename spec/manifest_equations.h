#pragma once

#include "core/codelet.h"
#include "spec/manifest_table.h"

namespace perfcal {

/// The `equations` of a check, for a codelet whose sizes and arguments have been read. Together they must
/// test every output.
std::vector<Equation> read_equations(const ManifestTable& check, const Codelet& codelet);

}  // namespace perfcal
