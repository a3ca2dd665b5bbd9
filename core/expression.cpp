#include "core/expression.h"

#include <muParser.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/text.h"

namespace perfcal {
namespace {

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

/// muParser's own operators lack `%` and integer division, and read a mistyped `==` as an assignment.
void define_operators(mu::Parser& parser, Arithmetic arithmetic) {
    struct Operator {
        const char* symbol;
        unsigned precedence;
        mu::fun_type2 apply;
    };
    const mu::fun_type2 divide = [](double a, double b) { return a / b; };
    const mu::fun_type2 divide_whole = [](double a, double b) { return std::trunc(a / b); };
    const std::initializer_list<Operator> operators{
        {"||", mu::prLOR, [](double a, double b) -> double { return a != 0 || b != 0; }},
        {"&&", mu::prLAND, [](double a, double b) -> double { return a != 0 && b != 0; }},
        {"==", mu::prCMP, [](double a, double b) -> double { return a == b; }},
        {"!=", mu::prCMP, [](double a, double b) -> double { return a != b; }},
        {"<=", mu::prCMP, [](double a, double b) -> double { return a <= b; }},
        {">=", mu::prCMP, [](double a, double b) -> double { return a >= b; }},
        {"<", mu::prCMP, [](double a, double b) -> double { return a < b; }},
        {">", mu::prCMP, [](double a, double b) -> double { return a > b; }},
        {"+", mu::prADD_SUB, [](double a, double b) { return a + b; }},
        {"-", mu::prADD_SUB, [](double a, double b) { return a - b; }},
        {"*", mu::prMUL_DIV, [](double a, double b) { return a * b; }},
        {"/", mu::prMUL_DIV, arithmetic == Arithmetic::integer ? divide_whole : divide},
        {"%", mu::prMUL_DIV, [](double a, double b) { return std::fmod(a, b); }},
    };
    parser.EnableBuiltInOprt(false);
    parser.DefineOprtChars("|&=!<>+-*/%^");
    for (const auto& each : operators) parser.DefineOprt(each.symbol, each.apply, each.precedence);
    parser.DefineOprt(
        "^", [](double a, double b) { return std::pow(a, b); }, mu::prPOW, mu::oaRIGHT);
    parser.DefineFun("ceil_div", mu::fun_type2{[](double a, double b) { return std::ceil(a / b); }});
    parser.DefineFun("ceil", mu::fun_type1{[](double a) { return std::ceil(a); }});
    parser.DefineFun("floor", mu::fun_type1{[](double a) { return std::floor(a); }});
    parser.DefineFun("log2", mu::fun_type1{[](double a) { return std::log2(a); }});
}

std::string explain(const mu::ParserError& error, std::vector<std::string> known) {
    const std::string token = error.GetToken().substr(0, error.GetToken().find_first_of(" (*+-/),^"));
    if (error.GetCode() == mu::ecUNASSIGNABLE_TOKEN && is_identifier(token)) {
        known.insert(known.end(), {"ceil_div", "ceil", "floor", "min", "max", "sqrt", "log2", "abs"});
        return fmt::format("'{}' is not known here; {}", token, suggest(token, known));
    }
    return error.GetMsg() + "; use numbers, names, parentheses and + - * / % ^ == != < <= > >= && || ?:";
}

}  // namespace

struct Expression::Parsed {
    mu::Parser parser;
    std::vector<double> values;
};

Expression::Expression(std::string text, const std::vector<std::string>& variables, Arithmetic arithmetic)
    : text_(std::move(text)), parsed_(std::make_shared<Parsed>()) {
    check_limits(text_);
    auto& [parser, values] = *parsed_;
    values.assign(variables.size(), 1);
    try {
        define_operators(parser, arithmetic);
        for (size_t i = 0; i < variables.size(); ++i) parser.DefineVar(variables[i], &values[i]);
        parser.SetExpr(text_);
        parser.Eval();
    } catch (const mu::ParserError& error) {
        throw Error("bad expression \"{}\": {}", text_, explain(error, variables));
    }
    if (parser.GetNumResults() != 1) {
        throw Error("bad expression \"{}\": a comma only separates a function's arguments; write 1000 or 0.5",
                    text_);
    }
}

size_t Expression::variable_count() const {
    return parsed_->values.size();
}

std::vector<size_t> Expression::used_variables() const {
    std::vector<size_t> places;
    for (const auto& [name, address] : parsed_->parser.GetUsedVar()) {
        places.push_back(static_cast<size_t>(address - parsed_->values.data()));
    }
    return places;
}

double Expression::evaluate(std::span<const double> values) const {
    std::copy_n(values.begin(), std::min(values.size(), parsed_->values.size()), parsed_->values.begin());
    return parsed_->parser.Eval();
}

}  // namespace perfcal
