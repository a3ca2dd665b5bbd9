#include "core/expression.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace perfcal {
namespace {

/// `std::fmod` takes longer than a whole prediction.
double remainder_of(double a, double b) {
    const auto is_whole = [](double x) {
        return std::abs(x) <= largest_exact && static_cast<double>(static_cast<int64_t>(x)) == x;
    };
    if (b == 0 || !is_whole(a) || !is_whole(b)) return std::fmod(a, b);
    return static_cast<double>(static_cast<int64_t>(a) % static_cast<int64_t>(b));
}

}  // namespace

Expression::Expression(std::string text, const std::vector<std::string>& variables, Arithmetic arithmetic)
    : text_(std::move(text)),
      variable_count_(variables.size()),
      nodes_(parse_expression(text_, variables, arithmetic)) {}

std::vector<size_t> Expression::used_variables() const {
    std::set<size_t> places;
    for (const auto& node : nodes_) {
        if (node.operation == Operation::variable) places.insert(node.operands[0]);
    }
    return {places.begin(), places.end()};
}

Expression Expression::with_last_fixed(std::span<const double> values) const {
    Expression fixed = *this;
    fixed.variable_count_ -= values.size();
    for (auto& node : fixed.nodes_) {
        if (node.operation == Operation::variable && node.operands[0] >= fixed.variable_count_)
            node = {.value = values[node.operands[0] - fixed.variable_count_]};
    }
    return fixed;
}

double Expression::value_of(const Node& node, std::span<const double> values) const {
    using enum Operation;
    const auto at = [&](size_t operand) {
        const Node& child = nodes_[node.operands[operand]];
        return child.operation == constant ? child.value : value_of(child, values);
    };
    switch (node.operation) {
        case constant: break;
        case variable: return values[node.operands[0]];
        case choose: return at(at(0) != 0 ? 1 : 2);
        case either: return static_cast<double>(at(0) != 0 || at(1) != 0);
        case both: return static_cast<double>(at(0) != 0 && at(1) != 0);
        case equal: return static_cast<double>(at(0) == at(1));
        case unequal: return static_cast<double>(at(0) != at(1));
        case at_most: return static_cast<double>(at(0) <= at(1));
        case at_least: return static_cast<double>(at(0) >= at(1));
        case less: return static_cast<double>(at(0) < at(1));
        case greater: return static_cast<double>(at(0) > at(1));
        case add: return at(0) + at(1);
        case subtract: return at(0) - at(1);
        case multiply: return at(0) * at(1);
        case divide: return at(0) / at(1);
        case remainder: return remainder_of(at(0), at(1));
        case power: return std::pow(at(0), at(1));
        case min: return std::min(at(0), at(1));
        case max: return std::max(at(0), at(1));
        case trunc: return std::trunc(at(0));
        case ceil: return std::ceil(at(0));
        case floor: return std::floor(at(0));
        case abs: return std::abs(at(0));
        case sqrt: return std::sqrt(at(0));
        case log2: return std::log2(at(0));
        case log: return std::log(at(0));
        case log10: return std::log10(at(0));
        case exp: return std::exp(at(0));
    }
    return node.value;
}

}  // namespace perfcal
