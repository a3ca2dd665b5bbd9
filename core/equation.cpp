#include "core/equation.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "core/error.h"
#include "core/text.h"

namespace perfcal {
namespace {

constexpr size_t longest_equation = 1024;

/// If the text is "name(...)", leaves what is in the brackets and returns true.
bool unwrap(std::string& text, const std::string& name) {
    if (!text.starts_with(name + "(") || !text.ends_with(')')) return false;
    text = text.substr(name.size() + 1, text.size() - name.size() - 2);
    return true;
}

/// But for one between two names, which must not become one name.
std::string without_spaces(const std::string& text) {
    const auto is_of_name = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
    std::string rest;
    std::istringstream words(text);
    for (std::string word; words >> word;)
        rest += (!rest.empty() && is_of_name(rest.back()) && is_of_name(word.front()) ? " " : "") + word;
    return rest;
}

Factor parse_factor(const std::string& whole, const std::vector<std::string>& argument_names) {
    Factor factor{.is_transposed = whole.ends_with('\'')};
    std::string text = whole.substr(0, whole.size() - (factor.is_transposed ? 1 : 0));
    for (const char* part : names(MatrixPart{})) {
        if (factor.part == MatrixPart::whole && unwrap(text, part))
            factor.part = from_name<MatrixPart>(part).value();
    }
    factor.is_old = unwrap(text, "old");
    if (!is_identifier(text))
        throw Error("\"{}\" is no factor; write one as a, a', old(a) or lower(old(a))'", whole);
    const auto found = std::ranges::find(argument_names, text);
    if (found == argument_names.end())
        throw Error("there is no argument '{}'; {}", text, suggest(text, argument_names));
    factor.argument = static_cast<size_t>(found - argument_names.begin());
    return factor;
}

}  // namespace

Equation parse_equation(const std::string& text, const std::vector<std::string>& argument_names) {
    if (text.size() > longest_equation) throw Error("it has over {} characters; split it", longest_equation);
    if (std::ranges::count(text, '=') != 1) throw Error("it needs one '=', as in \"c = a*b\"");
    const std::string rest = without_spaces(text);

    Equation equation{text};
    double side = 1;
    char before = '+';
    for (size_t start = 0; start <= rest.size();) {
        const size_t end = std::min(rest.find_first_of("+-=*", start), rest.size());
        const bool is_leading_minus =
            end == start && rest[end] == '-' && (start == 0 || rest[start - 1] == '=');
        side = before == '=' ? -1 : side;
        if (!is_leading_minus) {
            if (before != '*') equation.products.push_back({before == '-' ? -side : side});
            equation.products.back().factors.push_back(
                parse_factor(rest.substr(start, end - start), argument_names));
        }
        before = rest[end];
        start = end + 1;
    }
    for (const Product& product : equation.products) {
        if (std::ranges::any_of(equation.products, [&](const Product& other) {
                return other.sign != product.sign && other.factors == product.factors;
            }))
            throw Error("two terms cancel, and so test nothing; write old(a) for what a held before");
    }
    return equation;
}

}  // namespace perfcal
