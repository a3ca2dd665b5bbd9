#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "core/text.h"
#include "formats/measurement_table.h"
#include "formats/numbers.h"

namespace perfcal {
namespace {

/// "Wall time/µs" and "wallTime_per_us" are both wall, time, per, us.
std::vector<std::string> words_of_heading(std::string heading) {
    for (const char* micro : {"\u00b5", "\u03bc"}) heading = replace_all(heading, micro, "u");
    std::vector<std::string> words{""};
    bool is_after_lower = false;
    for (const char c : replace_all(heading, "/", " per ")) {
        const bool is_gap = std::string_view(" _-.:()[]").find(c) != std::string_view::npos ||
                            (c == ',' && !words.back().empty());
        if (is_gap || (is_after_lower && c >= 'A' && c <= 'Z')) words.emplace_back();
        if (!is_gap) words.back() += c;
        is_after_lower = c >= 'a' && c <= 'z';
    }
    std::erase(words, "");
    std::ranges::transform(words, words.begin(), lower_case);
    return words;
}

std::optional<double> unit_named(std::string word) {
    static const std::map<std::string, std::string> symbols{
        {"sec", "s"},          {"second", "s"},   {"msec", "ms"},     {"millisec", "ms"},  {"milli", "ms"},
        {"millisecond", "ms"}, {"usec", "us"},    {"microsec", "us"}, {"micro", "us"},     {"nsec", "ns"},
        {"microsecond", "us"}, {"nanosec", "ns"}, {"nano", "ns"},     {"nanosecond", "ns"}};
    if (const auto unit = microseconds_in(word)) return unit;
    if (word.ends_with('s')) word.pop_back();
    return symbols.contains(word) ? microseconds_in(symbols.at(word)) : std::nullopt;
}

std::optional<double> unit_of_plain_time(const std::string& heading) {
    std::vector<std::string> words = words_of_heading(heading);
    if (words == std::vector<std::string>{"times"}) return std::nullopt;
    if (words.size() == 3 && (words[1] == "in" || words[1] == "per")) words.erase(words.begin() + 1);
    const std::string joined = join(words, "");
    return joined.starts_with("time") ? unit_named(joined.substr(4)) : std::nullopt;
}

}  // namespace

std::optional<double> time_unit_of(const std::string& heading) {
    // Any other word may make it something else: "gb_s", "stddev_us", "compile_time_ms".
    static const std::set<std::string> nouns{"time",    "times",    "runtime", "walltime", "wallclock",
                                             "elapsed", "duration", "latency", "wall"};
    static const std::set<std::string> qualifiers{
        "in",    "per", "t",         "clock", "real", "cpu",    "gpu", "host",    "device", "kernel",  "exec",
        "total", "run", "execution", "mean",  "avg",  "median", "min", "average", "best",   "measured"};
    static const std::set<std::string> calls{"call", "op", "iter", "iteration", "run"};

    if (const auto unit = unit_of_plain_time(heading)) return unit;
    const std::vector<std::string> words = words_of_heading(heading);
    std::optional<double> unit;
    bool has_noun = false;
    bool needs_noun = false;
    for (size_t i = 0; i < words.size(); ++i) {
        const bool is_after_per = i > 0 && words[i - 1] == "per";
        if (nouns.contains(words[i])) {
            has_noun = true;
        } else if (!unit && unit_named(words[i])) {
            unit = unit_named(words[i]);
            needs_noun = is_after_per || words[i] == "s" || words[i] == "second";  // as in "run/s"
        } else if (!qualifiers.contains(words[i]) && !(is_after_per && calls.contains(words[i]))) {
            return std::nullopt;
        }
    }
    return has_noun || !needs_noun ? unit : std::nullopt;
}

bool is_plain_time(const std::string& heading) {
    return unit_of_plain_time(heading).has_value();
}

bool is_time_without_unit(const std::string& heading) {
    const std::vector<std::string> words = words_of_heading(heading);
    return words.size() == 1 && (words[0] == "time" || words[0] == "times");
}

}  // namespace perfcal
