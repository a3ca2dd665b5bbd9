#include "engine/learning/words.h"

#include <charconv>
#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "core/units.h"

namespace perfcal::engine {
namespace {

constexpr size_t most_hinted_numbers = 8;
constexpr int64_t largest_hinted_number = 4096;

std::vector<int64_t> values_in(const std::string& text) {
    std::set<int64_t> values;
    const std::vector<std::string> parts = split(text, ":");
    if (text.find(':') == std::string::npos) {
        for (const auto& each : split(text, ",")) values.insert(parse_size(trim(each)));
    } else if (parts.size() > 1 && parts.size() <= 3 && std::ranges::count(text, ':') < std::ssize(parts)) {
        const int64_t least = parse_size(trim(parts[0]));
        const int64_t greatest = parse_size(trim(parts[1]));
        const int64_t step = parts.size() == 3 ? parse_size(trim(parts[2])) : 1;
        if (least > greatest) throw Error("the least value is above the greatest; swap them");
        // One past the limit is enough to be refused.
        for (int64_t value = least; value <= greatest && values.size() <= most_combinations; value += step)
            values.insert(value);
    }
    if (values.empty())
        throw Error("write the least value, the greatest and the step, as in tile=64:1024:32");
    return {values.begin(), values.end()};
}

void add_numbers(std::set<int64_t>& numbers, std::string_view text) {
    for (const char* at = text.begin(); at < text.end(); ++at) {
        int64_t number = 0;
        at = std::from_chars(at, text.end(), number).ptr;
        if (number > 1 && number <= largest_hinted_number && numbers.size() < most_hinted_numbers)
            numbers.insert(number);
    }
}

}  // namespace

std::vector<Application::Size> read_size_words(const std::vector<std::string>& words) {
    if (words.size() > most_sizes) throw Error("give --size at most {} times", most_sizes);
    std::vector<Application::Size> sizes;
    size_t combinations = 1;
    for (const auto& word : words) {
        try {
            const size_t equals = word.find('=');
            const std::string name = trim(word.substr(0, equals));
            if (equals == std::string::npos || !is_identifier(name))
                throw Error("start with a name of letters, digits and _, as in tile=64:1024:32");
            if (std::ranges::count(sizes, lower_case(name),
                                   [](const auto& size) { return lower_case(size.name); }) != 0)
                throw Error("that name is used twice; rename one");
            sizes.push_back({name, values_in(word.substr(equals + 1))});
            combinations *= sizes.back().values.size();
            if (combinations > most_combinations)
                throw Error("the sizes have over {} combinations; take a larger step", most_combinations);
        } catch (const Error& error) {
            throw Error("--size {}: {}", word, error.what());
        }
    }
    return sizes;
}

std::string describe_values(const Application& application, const starpu::SizeValues& values) {
    std::vector<std::string> parts;
    for (size_t axis = 0; axis < values.size(); ++axis)
        parts.push_back(fmt::format("{}={:.0f}", application.sizes[axis].name, values[axis]));
    return join(parts, " ");
}

CommandTemplate::CommandTemplate(const std::vector<std::string>& words, const Application& application)
    : application_(application) {
    const std::vector<std::string> size_names = application.size_names();
    std::set<size_t> used;
    for (const auto& text : words) {
        for (const auto& part : words_.emplace_back(read_word(text, size_names))) {
            if (const auto* expression = std::get_if<Expression>(&part))
                std::ranges::copy(expression->used_variables(), std::inserter(used, used.end()));
        }
        if (words_.size() > 1) add_numbers(hints_.numbers, text);
    }
    for (size_t axis = 0; axis < size_names.size(); ++axis) {
        if (!used.contains(axis) && application.sizes[axis].values.size() > 1) {
            throw Error("the command ignores the size {0}; write {{{0}}} or {{4*{0}}} where it takes that",
                        size_names[axis]);
        }
    }
    for (const auto& values : application.combinations()) at(values);
}

/// Braces that name no size, as in a script or in JSON, are the program's own.
CommandTemplate::Word CommandTemplate::read_word(std::string_view text,
                                                 const std::vector<std::string>& size_names) {
    Word word;
    for (size_t close = 0; (close = text.find('}')) != std::string::npos; text.remove_prefix(close + 1)) {
        const size_t open = text.rfind('{', close);
        const std::string inside(open != std::string::npos ? text.substr(open + 1, close - open - 1) : "");
        const bool is_formula =
            inside.find_first_of("\"'$;:=") == std::string::npos &&
            std::ranges::any_of(split(inside, " \t+-*/%^(),"), [&](const std::string& name) {
                return place_of_name(size_names, name).has_value();
            });
        word.emplace_back(std::string(text.substr(0, is_formula ? open : close + 1)));
        if (!is_formula) continue;
        try {
            word.emplace_back(Expression(inside, size_names, Arithmetic::integer));
        } catch (const Error& error) {
            throw Error("{{{}}} in the command: {}", inside, error.what());
        }
        hints_.expressions.push_back(inside);
    }
    word.emplace_back(std::string(text));
    return word;
}

std::vector<std::string> CommandTemplate::at(const starpu::SizeValues& values) const {
    std::vector<std::string> command;
    for (const auto& word : words_) {
        std::string& text = command.emplace_back();
        for (const auto& part : word) {
            const auto* expression = std::get_if<Expression>(&part);
            const double value = expression != nullptr ? expression->evaluate(values) : 0;
            if (!(std::abs(value) <= largest_exact)) {
                throw Error("{{{}}} in the command is {} at {}; mend it, or narrow --size",
                            expression->text(), value, describe_values(application_, values));
            }
            text += expression != nullptr ? fmt::format("{}", value) : std::get<std::string>(part);
        }
    }
    return command;
}

}  // namespace perfcal::engine
