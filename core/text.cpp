#include "core/text.h"

#include <fmt/ranges.h>
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <fstream>
#include <numeric>
#include <sstream>

namespace perfcal {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.size(); ++j) {
            const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

bool is_word_character(unsigned char c) {
    return std::isalnum(c) != 0 || c == '_';
}

}  // namespace

std::string lower_case(std::string_view text) {
    std::string result(text);
    for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return result;
}

std::optional<size_t> place_of_name(const std::vector<std::string>& names, std::string_view name) {
    auto found = std::ranges::find(names, name);
    if (found == names.end())
        found = std::ranges::find_if(names, [&](const auto& each) { return same_but_for_case(each, name); });
    if (found == names.end()) return std::nullopt;
    return static_cast<size_t>(found - names.begin());
}

std::string trim(std::string_view text) {
    constexpr std::string_view blanks(" \t\r\n\0", 5);
    const size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return "";
    return std::string(text.substr(first, text.find_last_not_of(blanks) - first + 1));
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
    std::vector<std::string> parts;
    for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find_first_of(separators, start), text.size());
        if (end > start) parts.emplace_back(text.substr(start, end - start));
    }
    return parts;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string counted(size_t count, std::string_view one, std::string_view ending) {
    return fmt::format("{} {}{}", count, one, count == 1 ? "" : ending);
}

std::string some_of(const std::vector<std::string>& parts, size_t most, std::string_view separator) {
    if (parts.size() <= most) return join(parts, separator);
    return fmt::format("{} and {} more",
                       join({parts.begin(), parts.begin() + static_cast<ptrdiff_t>(most)}, separator),
                       parts.size() - most);
}

std::string some_names(const std::set<std::string>& names) {
    constexpr size_t most = 6;  // "and 1 more" would save nothing
    return some_of({names.begin(), names.end()}, names.size() > most ? most - 1 : most);
}

std::optional<double> parse_plain(std::string_view text) {
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc{} && end == text.end() ? std::optional(value) : std::nullopt;
}

bool is_identifier(std::string_view text) {
    return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
           std::ranges::all_of(text, is_word_character);
}

bool is_plain_name(std::string_view text) {
    return !text.empty() && is_word_character(text[0]) &&
           std::ranges::all_of(text, [](char c) { return is_word_character(c) || c == '-' || c == '.'; });
}

std::string suggest(std::string_view typed, const std::vector<std::string>& choices) {
    const std::string wanted = lower_case(typed);
    const std::string* closest = nullptr;
    size_t least = 2 * std::min<size_t>(3, wanted.size());
    for (const auto& choice : choices) {
        // Between equals, a choice of the same length wins: swapped letters are the commonest slip.
        const size_t distance =
            2 * edit_distance(wanted, lower_case(choice)) + (choice.size() == wanted.size() ? 0 : 1);
        if (distance < least) {
            least = distance;
            closest = &choice;
        }
    }
    return closest != nullptr ? fmt::format("did you mean '{}'?", *closest)
                              : "use one of: " + join(choices, ", ");
}

bool same_but_for_case(std::string_view a, std::string_view b) {
    return std::ranges::equal(
        a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

bool is_fair_name(std::string_view text) {
    return !text.empty() && text.size() <= 200 &&
           std::ranges::none_of(text, [](unsigned char c) { return std::iscntrl(c) != 0; });
}

std::string shell_word(std::string_view text) {
    const auto is_inert = [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("_-./,:=@%+").find(static_cast<char>(c)) != std::string::npos;
    };
    // zsh expands a leading =.
    if (!text.empty() && text[0] != '=' && std::ranges::all_of(text, is_inert)) return std::string(text);
    return fmt::format("'{}'", replace_all(std::string(text), "'", R"('\'')"));
}

std::string shell_command(std::vector<std::string> words) {
    std::ranges::transform(words, words.begin(), shell_word);
    return join(words, " ");
}

std::string printable(std::string_view text) {
    std::string result(text);
    std::ranges::replace_if(
        result, [](unsigned char c) { return std::iscntrl(c) != 0 && c != '\n'; }, ' ');
    return result;
}

std::string one_line(std::string_view text) {
    return replace_all(printable(text), "\n", " ");
}

std::string first_error(std::string_view log) {
    std::istringstream lines{std::string(log)};
    std::string last;
    for (std::string line; std::getline(lines, line);) {
        const std::string lower = lower_case(line);
        for (const char* sign : {"error:", "error #", "undefined reference"}) {
            if (lower.find(sign) != std::string::npos) return trim(line);
        }
        if (!trim(line).empty()) last = trim(line);
    }
    return last;
}

std::string read_file(const std::filesystem::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

std::string environment(const char* name, std::string_view fallback) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' ? value : std::string(fallback);
}

std::string hash_text(std::string_view text) {
    return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size()));
}

}  // namespace perfcal
