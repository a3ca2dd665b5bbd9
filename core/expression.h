#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace perfcal {

/// Expressions compute in doubles, which hold every whole number up to this one (2^53).
inline constexpr double largest_exact = 9007199254740992.0;

/// What `/` means: counts and launch sizes divide as C's integers do; flops and tolerances do not.
enum class Arithmetic { integer, real };

/// A formula over named sizes and tunables. Copies share state, so keep them on one thread.
class Expression {
public:
    static constexpr int deepest_nesting = 64;

    /// Throws `Error`, with the fix, if `text` is not a formula over `variables`.
    Expression(std::string text, const std::vector<std::string>& variables, Arithmetic arithmetic);

    /// `values` follow the order of the variables. The result may be infinite or NaN.
    double evaluate(std::span<const double> values) const;

    size_t variable_count() const;

    /// The places of the variables that it reads.
    std::vector<size_t> used_variables() const;

    const std::string& text() const { return text_; }

private:
    struct Parsed;
    std::string text_;
    std::shared_ptr<Parsed> parsed_;
};

}  // namespace perfcal
