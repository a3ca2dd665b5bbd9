#pragma once

#include "core/expression.h"

namespace perfcal {

/// Each node comes after its operands. Throws `Error` with the fix.
std::vector<Expression::Node> parse_expression(const std::string& text,
                                               const std::vector<std::string>& variables,
                                               Arithmetic arithmetic);

}  // namespace perfcal
