#include <fmt/format.h>

#include <cmath>
#include <map>
#include <optional>

#include "formats/parameter_header.h"

namespace perfcal {
namespace {

using Operation = Expression::Operation;

std::string c_number(double value) {
    if (std::isnan(value)) return "NAN";
    if (std::isinf(value)) return value > 0 ? "INFINITY" : "(-INFINITY)";
    return fmt::format(std::signbit(value) ? fmt::runtime("({:#})") : fmt::runtime("{:#}"), value);
}

const std::map<Operation, std::pair<size_t, std::string_view>>& c_forms() {
    using enum Expression::Operation;
    // Each with the number of its operands. A comparison's 0 or 1 must divide as a double does.
    static const std::map<Operation, std::pair<size_t, std::string_view>> forms{
        {choose, {3, "({} != 0 ? {} : {})"}},
        {either, {2, "(double)({} != 0 || {} != 0)"}},
        {both, {2, "(double)({} != 0 && {} != 0)"}},
        {equal, {2, "(double)({} == {})"}},
        {unequal, {2, "(double)({} != {})"}},
        {at_most, {2, "(double)({} <= {})"}},
        {at_least, {2, "(double)({} >= {})"}},
        {less, {2, "(double)({} < {})"}},
        {greater, {2, "(double)({} > {})"}},
        {add, {2, "({} + {})"}},
        {subtract, {2, "({} - {})"}},
        {multiply, {2, "({} * {})"}},
        {divide, {2, "({} / {})"}},
        {remainder, {2, "perfcal_remainder({}, {})"}},
        {power, {2, "pow({}, {})"}},
        {min, {2, "perfcal_min({}, {})"}},
        {max, {2, "(-perfcal_min(-{}, -{}))"}},
        {trunc, {1, "perfcal_trunc({})"}},
        {ceil, {1, "(-perfcal_floor(-{}))"}},
        {floor, {1, "perfcal_floor({})"}},
        {abs, {1, "fabs({})"}},
        {sqrt, {1, "sqrt({})"}},
        {log2, {1, "log2({})"}},
        {log, {1, "log({})"}},
        {log10, {1, "log10({})"}},
        {exp, {1, "exp({})"}},
    };
    return forms;
}

/// Nothing if the node reads no variable.
std::optional<std::string> c_form(const Expression& expression, const Expression::Node& node,
                                  const std::vector<std::string>& variables) {
    if (node.operation == Operation::constant) return std::nullopt;
    if (node.operation == Operation::variable) return "(double)" + variables.at(node.operands[0]);
    const auto [count, form] = c_forms().at(node.operation);
    std::array<std::string, 3> operands;
    bool is_constant = true;
    for (size_t i = 0; i < count; ++i) {
        const Expression::Node& operand = expression.nodes()[node.operands.at(i)];
        const auto text = c_form(expression, operand, variables);
        operands.at(i) = text ? *text : c_number(expression.value_of(operand, {}));
        is_constant &= !text;
    }
    if (is_constant) return std::nullopt;
    return fmt::format(fmt::runtime(form), operands[0], operands[1], operands[2]);
}

}  // namespace

std::string c_expression(const Expression& expression, const std::vector<std::string>& variables) {
    const auto text = c_form(expression, expression.nodes().back(), variables);
    return text ? *text : c_number(expression.evaluate({}));
}

std::string c_expression_support() {
    return R"(
#ifndef PERFCAL_EXPRESSIONS
#define PERFCAL_EXPRESSIONS
#include <math.h>
static inline double perfcal_trunc(double x) { return x > -9e18 && x < 9e18 ? (double)(long long)x : x; }
static inline double perfcal_floor(double x) { return perfcal_trunc(x) - (perfcal_trunc(x) > x); }
static inline double perfcal_remainder(double a, double b) { return a - b * perfcal_trunc(a / b); }
static inline double perfcal_min(double a, double b) { return b < a ? b : a; }
#endif
)";
}

}  // namespace perfcal
