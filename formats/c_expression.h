#pragma once

#include "core/expression.h"

namespace perfcal {

/// The formula in C99, over doubles with these names. It may call what `c_expression_support` defines.
std::string c_expression(const Expression& expression, const std::vector<std::string>& variables);

/// What must come before those. Only a power, root or logarithm of a size needs the maths library.
std::string c_expression_support();

}  // namespace perfcal
