#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace perfcal {

std::string lower_case(std::string_view text);
bool same_but_for_case(std::string_view a, std::string_view b);

/// Of that very name, or else of the first that differs only in letter case.
std::optional<size_t> place_of_name(const std::vector<std::string>& names, std::string_view name);

std::string trim(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// The parts between any of the separators, but for empty ones.
std::vector<std::string> split(std::string_view text, std::string_view separators = " \t\n\v\f\r");
std::string replace_all(std::string text, std::string_view from, std::string_view to);

/// "1 size", "2 sizes"
std::string counted(size_t count, std::string_view one, std::string_view ending = "s");

/// The first `most`, and how many more there are.
std::string some_of(const std::vector<std::string>& parts, size_t most, std::string_view separator = ", ");
std::string some_names(const std::set<std::string>& names);

/// Nothing unless the whole text is a number, as C writes them.
std::optional<double> parse_plain(std::string_view text);

/// Letters, digits and `_`, not starting with a digit: a name that expressions and compilers accept.
bool is_identifier(std::string_view text);

/// Letters, digits, `_`, `-` and `.`, starting with neither of the last two: safe in paths and commands.
bool is_plain_name(std::string_view text);

/// From 1 to 200 bytes, and none a control character: what an imported name may be.
bool is_fair_name(std::string_view text);

/// The text as one word of a command that is printed for the user to run.
std::string shell_word(std::string_view text);
std::string shell_command(std::vector<std::string> words);

/// "did you mean 'x'?" if a choice is close to `typed`, else "use one of: ...".
std::string suggest(std::string_view typed, const std::vector<std::string>& choices);

/// `text` without control characters other than newlines, so that it cannot drive a terminal.
std::string printable(std::string_view text);

/// The same, with spaces for its newlines.
std::string one_line(std::string_view text);

/// The line of a compiler's log that best says why it failed.
std::string first_error(std::string_view log);

/// A file's bytes; none if it cannot be read.
std::string read_file(const std::filesystem::path& path);

/// An environment variable, or `fallback` if it is unset or empty.
std::string environment(const char* name, std::string_view fallback = "");

/// 16 hexadecimal digits.
std::string hash_text(std::string_view text);

}  // namespace perfcal
