#pragma once

#include <ostream>

#include "core/expression.h"
#include "core/records.h"

namespace perfcal {

/// A variant's tuning, with where each configuration may be given.
struct ServedTuning {
    SeriesRecord record;

    /// Over the sizes; all must hold. A configuration without an entry may never be given.
    std::map<Configuration, std::vector<Expression>> conditions;
};

/// A header for C99 and C++ that needs no library. For each tuning it has a structure with a field for each
/// tunable, and a function that gives those for any sizes: the tuned ones if they may be given, else the
/// defaults if those may, else null. Returns the functions' names.
std::vector<std::string> write_parameter_header(std::ostream& out, const std::vector<ServedTuning>& tunings);

/// The formula in C99, over doubles with these names. It may call what `c_expression_support` defines.
std::string c_expression(const Expression& expression, const std::vector<std::string>& variables);

/// What must come before those. Only a power, root or logarithm of a size needs the maths library.
std::string c_expression_support();

}  // namespace perfcal
