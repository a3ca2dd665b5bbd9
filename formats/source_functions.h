#pragma once

#include "core/codelet.h"
#include "host/signatures.h"

namespace perfcal {

/// The functions of a program's one source, after the C preprocessor has run on it. Throws `Error`.
std::vector<SourceFunction> read_source_functions(const Program& program);

}  // namespace perfcal
