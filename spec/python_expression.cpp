#include "spec/python_expression.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <optional>

#include "core/error.h"
#include "core/expression.h"
#include "core/text.h"

namespace perfcal {
namespace {

constexpr size_t longest_python = 65536;  // characters
constexpr size_t longest_python_list = 4096;
constexpr size_t most_python_steps = 1'000'000;

/// As a manifest's expressions bind, from the loosest.
enum Binding : int { choosing, disjunction, conjunction, comparison, sum, product, power, atom };

struct PythonValue {
    std::string text;  ///< a formula, or a string's contents
    int binding = atom;
    bool is_string = false;
    std::optional<std::vector<PythonValue>> items;      ///< if it is a list
    const std::vector<std::string>* choices = nullptr;  ///< if it is a tunable
};

class PythonReader {
public:
    PythonReader(const std::string& text, const PythonNames& names)
        : text_(text), rest_(text), names_(names) {
        if (text.size() > longest_python) fail(fmt::format("it is over {} characters long", longest_python));
    }

    PythonValue read() {
        PythonValue value = items_or_one("");
        if (!is_next("") || !rest_.empty()) fail_here();
        return value;
    }

    std::string formula(const PythonValue& value, int binding = choosing) const {
        if (value.items || value.is_string) fail("a list or a string cannot be computed with");
        if (value.text.size() > longest_python) fail("it grows too long");
        return value.binding < binding ? fmt::format("({})", value.text) : value.text;
    }

    double number(const PythonValue& value) const {
        const std::string text = formula(value);
        try {
            if (const double result = Expression(text, {}, Arithmetic::integer).evaluate({});
                std::isfinite(result))
                return result;
        } catch (const Error&) {
            // It has a variable, which is said below.
        }
        fail(fmt::format("{} is not a fixed number", text.substr(0, 80)));
    }

private:
    [[noreturn]] void fail(std::string_view reason) const {
        throw Error("bad expression \"{}\": {}", one_line(text_.substr(0, 200)), reason);
    }

    [[noreturn]] void fail_here() const {
        fail(fmt::format("{}; perfcal reads Python's arithmetic, comparisons and lists, and runs no code",
                         rest_.empty()
                             ? "it ends too soon"
                             : fmt::format("\"{}\" cannot come here", one_line(rest_.substr(0, 12)))));
    }

    std::string_view next_word() {
        is_next("");
        const auto* end = std::ranges::find_if(
            rest_, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '.'; });
        return {rest_.begin(), end};
    }

    bool is_next(std::string_view symbol) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
        return rest_.starts_with(symbol);
    }

    bool take(std::string_view symbol) {
        if (is_identifier(symbol) ? next_word() != symbol : !is_next(symbol)) return false;
        rest_.remove_prefix(symbol.size());
        return true;
    }

    void expect(std::string_view symbol) {
        if (!take(symbol)) fail_here();
    }

    static PythonValue of_number(double value) { return {fmt::format("{}", value), value < 0 ? sum : atom}; }

    PythonValue infix(const PythonValue& left, std::string_view symbol, const PythonValue& right,
                      int binding) const {
        return {fmt::format("{} {} {}", formula(left, binding), symbol, formula(right, binding + 1)),
                binding};
    }

    PythonValue choice(const PythonValue& condition, const PythonValue& if_true,
                       const PythonValue& if_false) const {
        return {
            fmt::format("{} ? {} : {}", formula(condition, disjunction), formula(if_true), formula(if_false)),
            choosing};
    }

    PythonValue negation(const PythonValue& value) const {
        return {formula(value, sum) + " == 0", comparison};
    }

    void append(std::vector<PythonValue>& items, PythonValue item) const {
        if (items.size() == longest_python_list)
            fail(fmt::format("a list has {} values at most", longest_python_list));
        if (item.items) fail("a list cannot hold lists");
        items.push_back(std::move(item));
    }

    PythonValue conditional() {
        if (++steps_ > most_python_steps) fail("its lists take too long to work out; write their values");
        if (++depth_ > Expression::deepest_nesting) fail("it is nested too deeply; simplify it");
        PythonValue value = logical(disjunction);
        if (take("if")) {
            const PythonValue condition = logical(disjunction);
            expect("else");
            value = choice(condition, value, conditional());
        }
        --depth_;
        return value;
    }

    /// Whether it can only be 0 or 1.
    static bool is_truth(const PythonValue& value) {
        return value.binding >= disjunction && value.binding <= comparison;
    }

    /// Python's give the operand that decides, and a manifest's give 0 or 1.
    PythonValue logical(int binding) {
        const bool is_or = binding == disjunction;
        const auto operand = [&] { return is_or ? logical(conjunction) : negated(); };
        const char* sign = is_or ? "||" : "&&";
        std::vector<PythonValue> operands;
        do {
            PythonValue value = operand();
            // KTT's files have C's signs, with C's meaning.
            while (take(sign)) value = infix(value, sign, operand(), binding);
            operands.push_back(std::move(value));
        } while (take(is_or ? "or" : "and"));

        if (is_or ? std::ranges::all_of(operands, is_truth) : is_truth(operands.back())) {
            PythonValue all = operands.front();
            for (size_t i = 1; i < operands.size(); ++i) all = infix(all, sign, operands[i], binding);
            return all;
        }
        PythonValue later = operands.back();
        for (size_t i = operands.size() - 1; i-- > 0;) {
            later =
                is_or ? choice(operands[i], operands[i], later) : choice(operands[i], later, of_number(0));
        }
        return later;
    }

    PythonValue negated() {
        int negations = 0;
        while (take("not")) ++negations;
        PythonValue value = compared();
        for (; negations > 0; --negations) value = negation(value);
        return value;
    }

    PythonValue membership(const PythonValue& value, const PythonValue& list) const {
        if (!list.items) fail("'in' needs a list");
        std::optional<PythonValue> any;
        for (const auto& item : *list.items) {
            const PythonValue same{formula(value, sum) + " == " + formula(item, sum), comparison};
            any = any ? infix(*any, "||", same, disjunction) : same;
        }
        return any.value_or(of_number(0));
    }

    /// "a < b < c" is two comparisons.
    PythonValue compared() {
        PythonValue left = summed();
        if (take("in")) return membership(left, summed());
        if (take("not")) {
            expect("in");
            return negation(membership(left, summed()));
        }
        std::optional<PythonValue> all;
        constexpr std::array signs{"==", "!=", "<=", ">=", "<", ">"};
        for (const char* const* sign = nullptr; (sign = std::ranges::find_if(signs, [&](const char* each) {
                                                     return take(each);
                                                 })) != signs.end();) {
            PythonValue right = summed();
            const PythonValue one{fmt::format("{} {} {}", formula(left, sum), *sign, formula(right, sum)),
                                  comparison};
            all = all ? infix(*all, "&&", one, conjunction) : one;
            left = std::move(right);
        }
        return all.value_or(left);
    }

    PythonValue summed() {
        for (PythonValue value = multiplied();;) {
            if (take("-")) {
                value = infix(value, "-", multiplied(), sum);
            } else if (!take("+")) {
                return value;
            } else if (PythonValue right = multiplied(); value.items && right.items) {
                for (auto& item : *right.items) append(*value.items, std::move(item));
            } else {
                value = infix(value, "+", right, sum);
            }
        }
    }

    /// It errs towards yes.
    bool may_be_negative(const std::string& text) const {
        const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
        const auto is_negative = [](const std::string& value) { return value.starts_with('-'); };
        return has("-") || has("log2") || std::ranges::any_of(names_.tunables, [&](const auto& tunable) {
                   return has(tunable.first) && std::ranges::any_of(tunable.second, is_negative);
               });
    }

    /// Python's takes the sign of the divisor, and a manifest's that of the dividend.
    PythonValue remainder(const PythonValue& left, const PythonValue& right) const {
        PythonValue plain = infix(left, "%", right, product);
        if (!may_be_negative(plain.text)) return plain;
        return {fmt::format("{0} + {1} * ({0} * {1} < 0)", plain.text, formula(right, power)), sum};
    }

    PythonValue multiplied() {
        for (PythonValue value = signed_power();;) {
            const auto quotient = [&] {
                return fmt::format("real_div({}, {})", formula(value), formula(signed_power()));
            };
            if (take("//")) {
                value = {fmt::format("floor({})", quotient())};
            } else if (take("/")) {
                value = {quotient()};
            } else if (take("%")) {
                value = remainder(value, signed_power());
            } else if (take("*")) {
                value = infix(value, "*", signed_power(), product);
            } else {
                return value;
            }
        }
    }

    PythonValue signed_power() {
        if (++depth_ > Expression::deepest_nesting) fail("it is nested too deeply; simplify it");
        PythonValue value;
        if (take("-")) {
            value = {fmt::format("-{}", formula(signed_power(), power)), sum};
        } else if (take("+")) {
            value = signed_power();
        } else if (value = indexed(); take("**")) {
            value = {formula(value, atom) + "^" + formula(signed_power(), power), power};
        }
        --depth_;
        return value;
    }

    PythonValue indexed() {
        PythonValue value = operand();
        if (!value.items || !take("[")) return value;
        const double index = number(conditional());
        expect("]");
        if (index < 0 || index >= static_cast<double>(value.items->size()))
            fail(fmt::format("the list has no item {}", index));
        return value.items->at(static_cast<size_t>(index));
    }

    /// Up to `close`, which it leaves: one value, or a list if there is a comma or a `for`.
    PythonValue items_or_one(std::string_view close) {
        const auto is_at_end = [&] { return is_next(close) && (!close.empty() || rest_.empty()); };
        std::vector<PythonValue> items;
        if (is_at_end()) return {.items = items};
        if (auto generated = comprehension()) return *generated;
        PythonValue first = conditional();
        if (!is_next(",") && close != "]") return first;
        append(items, std::move(first));
        while (take(",") && !is_at_end()) append(items, conditional());
        return {.items = std::move(items)};
    }

    /// Where a `for` follows the next item, outside any brackets or quotes of its own.
    std::optional<size_t> next_for() const {
        int depth = 0;
        for (size_t at = 0; at < rest_.size() && depth >= 0 && (depth > 0 || rest_[at] != ','); ++at) {
            const char c = rest_[at];
            if (c == '"' || c == '\'') at = std::min(rest_.find(c, at + 1), rest_.size());
            depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
            if (depth == 0 && at < rest_.size() && rest_.substr(at).starts_with(" for ")) return at;
        }
        return std::nullopt;
    }

    /// Its item and its condition are read again for each value.
    std::optional<PythonValue> comprehension() {
        const auto keyword = next_for();
        if (!keyword) return std::nullopt;
        const std::string_view item = std::exchange(rest_, rest_.substr(*keyword));
        expect("for");
        const std::string name(next_word());
        rest_.remove_prefix(name.size());
        expect("in");
        const PythonValue source = logical(disjunction);
        if (!source.items || source.items->empty()) fail("'for' needs a list that has values");
        const std::string_view condition = rest_;
        std::vector<PythonValue> items;
        for (const auto& value : *source.items) {
            bound_[name] = value;
            rest_ = condition;
            if (take("if") && number(conditional()) == 0) continue;
            const std::string_view end = std::exchange(rest_, item);
            append(items, conditional());
            expect("for");
            rest_ = end;
        }
        bound_.erase(name);
        return PythonValue{.items = std::move(items)};
    }

    PythonValue operand() {
        for (const auto& [open, close] : {std::pair{"(", ")"}, {"[", "]"}}) {
            if (!take(open)) continue;
            PythonValue value = items_or_one(close);
            expect(close);
            return value;
        }
        if (is_next("'") || is_next("\"")) {
            const size_t end = rest_.find(rest_[0], 1);
            if (end == std::string_view::npos) fail_here();
            return {std::string(std::exchange(rest_, rest_.substr(end + 1)).substr(1, end - 1)), atom, true};
        }
        if (const std::string word(next_word()); is_identifier(word.substr(0, 1))) {
            rest_.remove_prefix(word.size());
            return take("(") ? call(word.starts_with("math.") ? word.substr(5) : word) : named(word);
        }
        double value = 0;
        const auto [after, error] = std::from_chars(rest_.begin(), rest_.end(), value);
        if (error != std::errc{}) fail_here();
        rest_ = {after, rest_.end()};
        return of_number(value);
    }

    static std::vector<PythonValue> values_of(const std::vector<std::string>& texts) {
        std::vector<PythonValue> values;
        for (const auto& text : texts) values.push_back({text, text.starts_with('-') ? sum : atom});
        return values;
    }

    PythonValue named(const std::string& name) const {
        if (bound_.contains(name)) return bound_.at(name);
        if (same_but_for_case(name, "true") || same_but_for_case(name, "false"))
            return of_number(name.size() == 4 ? 1 : 0);
        if (names_.lists.contains(name)) return {.items = values_of(names_.lists.at(name))};
        std::vector<std::string> known;
        for (const auto& [each, values] : names_.tunables) known.push_back(each);
        if (!names_.tunables.contains(name))
            fail(fmt::format("'{}' is not a tuning parameter; {}", name,
                             known.empty() ? "use numbers" : suggest(name, known)));
        const std::vector<std::string>& values = names_.tunables.at(name);
        PythonValue value = names_.takes_greatest ? extreme("max", values_of(values)) : PythonValue{name};
        value.choices = &values;
        return value;
    }

    PythonValue extreme(const std::string& name, const std::vector<PythonValue>& values) const {
        std::vector<double> numbers;
        for (const auto& value : values) numbers.push_back(number(value));
        if (numbers.empty()) fail(name + " needs a value");
        return of_number(name == "max" ? std::ranges::max(numbers) : std::ranges::min(numbers));
    }

    PythonValue range(const std::vector<PythonValue>& ends) const {
        if (ends.empty() || ends.size() > 3) fail("range takes one to three numbers");
        const double first = ends.size() > 1 ? number(ends[0]) : 0;
        const double step = ends.size() > 2 ? number(ends[2]) : 1;
        const double count = (number(ends[ends.size() > 1 ? 1 : 0]) - first) / step;
        std::vector<PythonValue> items;
        while (static_cast<double>(items.size()) < count)
            append(items, of_number(first + step * static_cast<double>(items.size())));
        return {.items = std::move(items)};
    }

    PythonValue call(const std::string& name) {
        static const std::vector<std::string> known{"range", "list", "min",  "max",   "int",  "float",
                                                    "pow",   "abs",  "ceil", "floor", "sqrt", "log2"};
        if (std::ranges::count(known, name) == 0)
            fail(fmt::format("perfcal runs no code, and has no function '{}'; use one of: {}", name,
                             join(known, ", ")));
        PythonValue given = items_or_one(")");
        expect(")");
        if (name == "list" || name == "float") return given;
        if ((name == "min" || name == "max") && given.choices != nullptr)
            return extreme(name, values_of(*given.choices));
        const std::vector<PythonValue> arguments = given.items.value_or(std::vector{given});
        if (name == "range") return range(arguments);
        if (name == "pow" && arguments.size() == 2)
            return {formula(arguments[0], atom) + "^" + formula(arguments[1], atom), power};
        if (name == "int") return {fmt::format("trunc({})", formula(given))};
        std::vector<std::string> texts;
        for (const auto& each : arguments) texts.push_back(formula(each));
        if (texts.empty() || name == "pow" || (texts.size() > 1 && name != "min" && name != "max"))
            fail(name + " has the wrong number of arguments");
        return {fmt::format("{}({})", name, join(texts, ", "))};
    }

    const std::string& text_;
    std::string_view rest_;
    const PythonNames& names_;
    std::map<std::string, PythonValue> bound_;  ///< by a comprehension
    int depth_ = 0;
    size_t steps_ = 0;
};

}  // namespace

std::string translate_python(const std::string& text, const PythonNames& names) {
    PythonReader reader(text, names);
    return reader.formula(reader.read());
}

std::vector<std::string> evaluate_python_list(const std::string& text) {
    const PythonNames none;
    PythonReader reader(text, none);
    const PythonValue list = reader.read();
    std::vector<std::string> values;
    for (const auto& item : list.items.value_or(std::vector{list}))
        values.push_back(item.is_string ? item.text : fmt::format("{}", reader.number(item)));
    return values;
}

}  // namespace perfcal
