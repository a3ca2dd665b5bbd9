#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <utility>

#include "core/error.h"
#include "core/expression.h"
#include "core/text.h"

namespace perfcal {
namespace {

using Operation = Expression::Operation;

constexpr size_t longest_text = 4096;

void check_limits(const std::string& text) {
    int depth = 0;
    int choices = 0;
    for (const char c : text) {
        if (c == ')') --depth;
        if ((c == '(' && ++depth > Expression::deepest_nesting) ||
            (c == '?' && ++choices > Expression::deepest_nesting)) {
            throw Error("the expression is nested over {} deep; simplify it", Expression::deepest_nesting);
        }
    }
    if (text.size() > longest_text) {
        throw Error("the expression is over {} characters long; simplify it", longest_text);
    }
}

struct Infix {
    std::string_view symbol;
    int precedence;
    Operation operation;
};

constexpr int power_precedence = 6;  // above a sign's, so that -2^2 is -4

// A symbol comes before any that it starts with.
constexpr std::array infixes{
    Infix{"||", 1, Operation::either},   Infix{"&&", 2, Operation::both},
    Infix{"==", 3, Operation::equal},    Infix{"!=", 3, Operation::unequal},
    Infix{"<=", 3, Operation::at_most},  Infix{">=", 3, Operation::at_least},
    Infix{"<", 3, Operation::less},      Infix{">", 3, Operation::greater},
    Infix{"+", 4, Operation::add},       Infix{"-", 4, Operation::subtract},
    Infix{"*", 5, Operation::multiply},  Infix{"/", 5, Operation::divide},
    Infix{"%", 5, Operation::remainder}, Infix{"^", power_precedence, Operation::power},
};

const std::map<std::string, Operation>& named_functions() {
    static const std::map<std::string, Operation> all{
        {"ceil_div", Operation::divide}, {"real_div", Operation::divide}, {"min", Operation::min},
        {"max", Operation::max},         {"ceil", Operation::ceil},       {"floor", Operation::floor},
        {"abs", Operation::abs},         {"sqrt", Operation::sqrt},       {"log2", Operation::log2},
        {"log", Operation::log},         {"ln", Operation::log},          {"log10", Operation::log10},
        {"exp", Operation::exp},         {"trunc", Operation::trunc},
    };
    return all;
}

/// Each method reads one part of the grammar, and returns the place of its node.
class ExpressionParser {
public:
    ExpressionParser(const std::string& text, const std::vector<std::string>& variables,
                     Arithmetic arithmetic)
        : text_(text), rest_(text), variables_(variables), arithmetic_(arithmetic) {}

    std::vector<Expression::Node> parse() {
        choice();
        if (take(",")) fail("a comma only separates a function's arguments; write 1000 or 0.5");
        if (!rest_.empty()) fail_here();
        return std::move(nodes_);
    }

private:
    [[noreturn]] void fail(std::string_view reason) const {
        throw Error("bad expression \"{}\": {}", text_, reason);
    }

    [[noreturn]] void fail_here() const {
        fail(fmt::format("{}; use numbers, names, parentheses and + - * / % ^ == != < <= > >= && || ?:",
                         rest_.empty() ? "it ends too soon"
                                       : fmt::format("\"{}\" cannot come here", rest_.substr(0, 12))));
    }

    bool is_next(std::string_view symbol) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
        return rest_.starts_with(symbol);
    }

    bool take(std::string_view symbol) {
        if (!is_next(symbol)) return false;
        rest_.remove_prefix(symbol.size());
        return true;
    }

    void expect(std::string_view symbol) {
        if (!take(symbol)) fail_here();
    }

    uint32_t add(const Expression::Node& node) {
        nodes_.push_back(node);
        return static_cast<uint32_t>(nodes_.size() - 1);
    }

    uint32_t choice() {
        const uint32_t condition = operations_from(1);
        if (!take("?")) return condition;
        const uint32_t if_true = choice();
        expect(":");
        return add({Operation::choose, {condition, if_true, choice()}});
    }

    uint32_t operations_from(int precedence) {
        for (uint32_t left = operand();;) {
            const auto* infix =
                std::ranges::find_if(infixes, [&](const Infix& each) { return is_next(each.symbol); });
            if (infix == infixes.end() || infix->precedence < precedence) return left;
            take(infix->symbol);
            // Only a power groups from the right.
            const uint32_t right = operations_from(std::min(infix->precedence + 1, power_precedence));
            left = add({infix->operation, {left, right}});
            if (infix->operation == Operation::divide && arithmetic_ == Arithmetic::integer)
                left = add({Operation::trunc, {left}});
        }
    }

    uint32_t operand() {
        if (take("-")) return add({Operation::subtract, {add({}), operations_from(power_precedence)}});
        if (take("+")) return operations_from(power_precedence);
        if (take("(")) {
            const uint32_t inner = choice();
            expect(")");
            return inner;
        }
        if (rest_.size() >= 3 && rest_[0] == '\'' && rest_[2] == '\'')
            return add({.value = static_cast<double>(
                            static_cast<unsigned char>(std::exchange(rest_, rest_.substr(3))[1]))});
        const auto* const end =
            std::ranges::find_if(rest_, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
        if (const std::string word(rest_.begin(), end); is_identifier(word)) {
            take(word);
            return named(word);
        }
        double value = 0;
        const auto [after, error] = std::from_chars(rest_.begin(), rest_.end(), value);
        if (error != std::errc{}) fail_here();
        rest_ = {after, rest_.end()};
        return add({.value = value});
    }

    uint32_t named(const std::string& name) {
        if (named_functions().contains(name) && take("(")) return call(name);
        const auto found = std::ranges::find(variables_, name);
        if (found != variables_.end())
            return add({Operation::variable, {static_cast<uint32_t>(found - variables_.begin())}});
        if (named_functions().contains(name)) fail(fmt::format("write {}(...)", name));
        std::vector<std::string> known = variables_;
        for (const auto& [function, operation] : named_functions()) known.push_back(function);
        fail(fmt::format("'{}' is not known here; {}", name, suggest(name, known)));
    }

    uint32_t call(const std::string& name) {
        const Operation operation = named_functions().at(name);
        uint32_t result = choice();
        if (operation == Operation::min || operation == Operation::max) {
            while (take(",")) result = add({operation, {result, choice()}});
        } else if (operation == Operation::divide) {
            expect(",");
            result = add({operation, {result, choice()}});
            if (name == "ceil_div") result = add({Operation::ceil, {result}});
        } else {
            result = add({operation, {result}});
        }
        expect(")");
        return result;
    }

    const std::string& text_;
    std::string_view rest_;
    const std::vector<std::string>& variables_;
    Arithmetic arithmetic_;
    std::vector<Expression::Node> nodes_;
};

}  // namespace

std::vector<Expression::Node> parse_expression(const std::string& text,
                                               const std::vector<std::string>& variables,
                                               Arithmetic arithmetic) {
    check_limits(text);
    return ExpressionParser(text, variables, arithmetic).parse();
}

}  // namespace perfcal
