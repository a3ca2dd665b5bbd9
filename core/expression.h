#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace perfcal {

/// Expressions compute in doubles, which hold every whole number up to this one (2^53).
inline constexpr double largest_exact = 9007199254740992.0;

/// What `/` means: counts and launch sizes divide as C's integers do; flops and tolerances do not.
enum class Arithmetic { integer, real };

/// A formula over named sizes and tunables. libperfcal evaluates these while it predicts, so evaluating takes
/// no lock, allocates nothing and is safe on any thread.
class Expression {
public:
    static constexpr int deepest_nesting = 64;

    // clang-format off
    enum class Operation : uint8_t {
        constant, variable, choose,
        either, both, equal, unequal, at_most, at_least, less, greater, add, subtract, multiply, divide,
        remainder, power, min, max,
        trunc, ceil, floor, abs, sqrt, log2, log, log10, exp,
    };
    // clang-format on

    struct Node {
        Operation operation = Operation::constant;
        std::array<uint32_t, 3> operands{};  ///< places of earlier nodes; a variable has its own place here
        double value = 0;                    ///< of a constant
    };

    /// Throws `Error`, with the fix, if `text` is not a formula over `variables`.
    Expression(std::string text, const std::vector<std::string>& variables, Arithmetic arithmetic);

    /// `values` follow the order of the variables. The result may be infinite or NaN.
    double evaluate(std::span<const double> values) const { return value_of(nodes_.back(), values); }

    size_t variable_count() const { return variable_count_; }

    /// The places of the variables that it reads, rising.
    std::vector<size_t> used_variables() const;

    /// The same formula, with `values` in place of its last variables.
    Expression with_last_fixed(std::span<const double> values) const;

    const std::string& text() const { return text_; }

    /// The last is the whole formula.
    const std::vector<Node>& nodes() const { return nodes_; }

    double value_of(const Node& node, std::span<const double> values) const;

private:
    std::string text_;
    size_t variable_count_;
    std::vector<Node> nodes_;
};

/// Each node comes after its operands. Throws `Error` with the fix.
std::vector<Expression::Node> parse_expression(const std::string& text,
                                               const std::vector<std::string>& variables,
                                               Arithmetic arithmetic);

}  // namespace perfcal
